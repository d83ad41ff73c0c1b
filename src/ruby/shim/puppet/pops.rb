# frozen_string_literal: true

module Puppet
  # The values and types of the Puppet language, as Ruby code sees them.
  module Pops
    {
      Types: 'types', Time: 'time', Lookup: 'lookup', Serialization: 'serialization'
    }.each { |name, file| autoload name, "#{__dir__}/pops/#{file}.rb" }

    # Where the manifests have got to: pairs of file and line, innermost first.
    module PuppetStack
      def self.stacktrace
        Bunraku::Bridge.call('call.stack')
      end

      def self.top_of_stack
        stacktrace.first || []
      end
    end

    module Evaluator
      # stdlib finds a type here, and hands it to `findresource`. A name does for that.
      module Runtime3ResourceSupport
        def self.find_resource_type_or_class(_scope, name)
          name if Bunraku::Bridge.call('catalog.knows_type', name)
        end
        singleton_class.alias_method :find_resource_type, :find_resource_type_or_class
      end
    end
  end
end
