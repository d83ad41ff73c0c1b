# frozen_string_literal: true

module Puppet
  module Parser
    # The compile in progress. There is only ever one, so the module stands for it.
    module Compiler
      # Finds functions and types by name. Every module sees all of them, so one loader stands for all.
      module Loader
        # A function that is called with a scope and then its arguments.
        Found = Struct.new(:name) do
          def call(scope, *args, &block)
            scope.call_function(name, args, &block)
          end
        end

        class << self
          def load(kind, name)
            return Found.new(name) if kind == :function && Bunraku::Bridge.call('function.exists', name.to_s)

            Pops::Types::TypeParser.singleton.parse(Puppet::Resource.capitalize(name)) if kind == :type
          rescue ParseError
            nil
          end

          alias private_environment_loader itself
          alias public_environment_loader itself
        end
      end

      class << self
        def loaders
          Loader
        end

        def add_resource(scope, resource)
          prefix = { true => '@@', false => resource.virtual ? '@' : '' }[resource.exported?]
          body = { resource.title => resource.parameters }
          Bunraku::Session.call_outside(scope, 'create_resources', ["#{prefix}#{resource.type.downcase}", body])
        end

        def catalog
          Catalog
        end

        def environment
          Node::Environment.current
        end

        def topscope
          Bunraku::Session.scope(Bunraku::Session::TOP_SCOPE)
        end

        def node
          Node.new(Bunraku::Bridge.call('node.name'), topscope)
        end

        def findresource(type, title = nil)
          Catalog.resource(type, title)
        end

        def resources
          Catalog.resources
        end

        def classlist
          Catalog.classes
        end
      end
    end
  end
end
