# frozen_string_literal: true

module Puppet
  # Types that are declared as data, with a provider that has `get` and `set`. Each becomes an ordinary type.
  module ResourceApi
    VERSION = '1.8.16'

    Bunraku::Resources.parts self,
                             TypeDefinition: 'resource_api/type_definition', BaseContext: 'resource_api/context',
                             SimpleProvider: 'resource_api/simple_provider', Attributes: 'resource_api/attributes',
                             Behaviour: 'resource_api/behaviour'

    class << self
      def register_type(declaration)
        definition = TypeDefinition.new(declaration)
        # A provider's file opens `Puppet::Provider::Name::Name` without defining the module around it.
        Provider.const_set(definition.class_name, ::Module.new) unless Provider.const_defined?(definition.class_name,
                                                                                               false)
        type = Type.newtype(definition.name)
        type.include(Behaviour).extend(Behaviour::ClassMethods)
        type.include(Behaviour::Generating) if definition.feature?(:custom_generate)
        type.type_definition = definition
        type.doc = declaration[:desc] || declaration[:docs]
        Attributes.declare(type, definition)
        declare_relations(type, declaration)
        type
      end

      def register_transport(schema)
        raise Puppet::Error, "The transport #{schema[:name]} is for remote devices, which bunraku does not manage"
      end

      private

      # A target is a name, or `$attribute` for the value of one.
      def declare_relations(type, declaration)
        %i[autorequire autobefore autosubscribe autonotify].each do |kind|
          declaration[kind]&.each do |target_type, targets|
            type.public_send(kind, target_type.to_sym) do
              [targets].flatten.map { |target| target.to_s.start_with?('$') ? self[target[1..]] : target }
            end
          end
        end
      end
    end
  end
end
