# frozen_string_literal: true

module Puppet
  # The compiler, as templates and functions see it.
  module Parser
    {
      Catalog: 'catalog', Compiler: 'compiler', Definitions: 'definitions', Functions: 'functions',
      Resource: 'resource', Scope: 'scope', TemplateWrapper: 'template_wrapper'
    }.each { |name, file| autoload name, "#{__dir__}/parser/#{file}.rb" }

    # Finds the files of modules from names such as `ntp/ntp.conf.erb`.
    module Files
      def self.find_template(name, _environment = nil)
        Bunraku::Bridge.call('module.file', 'templates', name.to_s)
      end

      def self.find_file(name, _environment = nil)
        Bunraku::Bridge.call('module.file', 'files', name.to_s)
      end
    end
  end
end
