# frozen_string_literal: true

module Puppet
  module Parser
    # The compile in progress. There is only ever one, so the module stands for it.
    module Compiler
      class << self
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
