# frozen_string_literal: true

module Puppet
  module Parser
    # The catalog as far as it has been compiled.
    module Catalog
      class << self
        def resource(type, title = nil)
          return if type.nil?

          found = Bunraku::Bridge.call('catalog.find', *Puppet::Resource.type_and_title(type, title).map(&:to_s))
          Resource.new(*found) if found
        end

        def resources
          Bunraku::Bridge.call('catalog.resources').map { |type, title| Resource.new(type, title) }
        end
        alias vertices resources

        def resource_keys
          resources.map { |each| [each.type, each.title] }
        end

        def classes
          Bunraku::Bridge.call('catalog.classes')
        end

        def tags
          Set.new(Bunraku::Bridge.call('catalog.tags'))
        end

        def version
          Bunraku::Bridge.call('catalog.version')
        end

        def name
          Compiler.node.name
        end

        def environment
          Compiler.environment.to_s
        end

        def environment_instance
          Compiler.environment
        end
      end
    end
  end
end
