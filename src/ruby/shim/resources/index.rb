# frozen_string_literal: true

# Modules use `$CHILD_STATUS` and its kin without asking, and an undefined global is silently nil.
require 'English'

module Bunraku
  # Our implementation of the API that modules' resource types and providers are written against.
  # This file is read whenever Ruby starts, so each part loads on first use.
  module Resources
    def self.parts(owner, files)
      files.each { |name, file| owner.autoload(name, "#{__dir__}/#{file}.rb") }
    end

    parts self,
          AllowedValues: 'attributes/allowed_values', Display: 'attributes/display',
          Metaparameters: 'attributes/metaparameters', AttributeDeclarations: 'types/attribute_declarations',
          Construction: 'types/construction', Declaration: 'types/construction', InvalidResource: 'types/construction',
          Features: 'types/features', ProviderChoice: 'types/provider_choice', Registry: 'types/registry',
          State: 'types/state', Inspection: 'types/inspection', Voice: 'types/mixins', Documented: 'types/mixins',
          Command: 'providers/command', Confines: 'providers/confines', WholeFile: 'files/whole_file',
          CoreTypes: 'core/core_types', Catalog: 'run/catalog', Convergence: 'run/convergence', Run: 'run/run',
          Relations: 'run/relations', Secrets: 'run/secrets', StandIn: 'run/stand_in'
    parts Puppet,
          Type: 'types/type', Parameter: 'attributes/parameter', Property: 'attributes/property',
          Provider: 'providers/provider', ResourceApi: 'resource_api/resource_api', FileServing: 'files/file_serving'
    parts Puppet::Util,
          Execution: 'providers/execution', SUIDManager: 'providers/suid_manager', FileType: 'files/file_type',
          FileParsing: 'files/file_parsing', IniConfig: 'files/ini_config', Diff: 'files/diff',
          Checksums: 'files/checksums', Errors: 'types/mixins', Logging: 'types/mixins', Warnings: 'types/mixins'
    Requires.provide 'puppet/util/inifile'

    # The modules' Ruby files in one folder of `lib`, by name. The first module that has a name wins.
    def self.plugin_files(folder)
      Requires.lib_dirs.each_with_object({}) do |lib, files|
        next unless File.directory?("#{lib}/#{folder}")

        Dir.glob('*.rb', base: "#{lib}/#{folder}").sort.each do |file|
          files[File.basename(file, '.rb').to_sym] ||= "#{lib}/#{folder}/#{file}"
        end
      end
    end

    # Modules refer to the classes that they declare by constants, such as `Puppet::Type::Cron::ProviderCrontab`.
    def self.name_class(owner, constant, made)
      return unless constant.match?(/\A[A-Z]\w*\z/)

      owner.send(:remove_const, constant) if owner.const_defined?(constant, false)
      owner.const_set(constant, made)
    end
  end
end

module Puppet
  # What a resource can do once there are types: find itself in the catalog, or be read from the machine.
  class Resource
    def self.indirection
      Bunraku::Resources::Inspection
    end

    def resolve
      catalog&.resource(ref)
    end

    def to_ral
      Puppet::Type.type(type).new(parameters.merge(title: title))
    end
  end
end
