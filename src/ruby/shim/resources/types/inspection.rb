# frozen_string_literal: true

module Bunraku
  module Resources
    # `Puppet::Resource.indirection`: reads resources from the machine, given `Type/title` or `Type`.
    module Inspection
      class << self
        def find(key, _options = {})
          type, title = split(key)
          (listed(type).find { |resource| resource.name == title } || type.new(name: title)).to_resource
        end

        def search(key, _options = {})
          type, title = split(key)
          type.instances.select { |resource| title.to_s.empty? || resource.name == title }.map(&:to_resource)
        end

        private

        def split(key)
          name, title = key.to_s.split('/', 2)
          [Puppet::Type.type(name) || raise(Puppet::Error, "There is no resource type named #{name}"), title]
        end

        def listed(type)
          type.instances
        rescue Puppet::DevError
          []
        end
      end
    end
  end
end
