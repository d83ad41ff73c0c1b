# frozen_string_literal: true

module Puppet
  module Parser
    # The classes and defined types of the environment, which modules know as `known_resource_types`.
    module Definitions
      # Of each parameter only the name is known: `arguments` says whether it has a default, not what that is.
      Definition = Struct.new(:type, :name, :module_name, :file, :line, :arguments, :parent)

      class << self
        def find_hostclass(name)
          find('class', :hostclass, name)
        end
        alias hostclass find_hostclass

        def find_definition(name)
          find('define', :definition, name)
        end
        alias definition find_definition

        private

        def find(kind, type, name)
          name, *fields = Bunraku::Bridge.call('code.definition', kind, name.to_s)
          Definition.new(type, name, name[/\w+/], *fields) if name
        end
      end
    end
  end
end
