# frozen_string_literal: true

module Puppet
  module ResourceApi
    # What was given to `register_type`. Providers read it as `context.type`.
    class TypeDefinition
      BEHAVIOURS = [nil, :namevar, :parameter, :read_only, :init_only].freeze

      attr_reader :definition, :attributes

      def initialize(definition)
        missing = %i[name attributes].reject { |key| definition.is_a?(Hash) && definition.key?(key) }
        raise Puppet::DevError, "A type's definition needs #{missing.join(' and ')}" unless missing.empty?

        @definition = { features: [] }.merge(definition)
        @attributes = definition[:attributes].to_h { |attribute, options| [attribute, checked(attribute, options)] }
      end

      def name
        definition[:name]
      end

      def class_name
        name.to_s.split('_').map(&:capitalize).join
      end

      def ensurable?
        attributes.key?(:ensure)
      end

      def feature?(feature)
        definition[:features].include?(feature.to_s)
      end

      def namevars
        with_behaviour(:namevar)
      end

      def insyncable_attributes
        with_behaviour(nil, :init_only)
      end

      def with_behaviour(*behaviours)
        attributes.select { |_, options| behaviours.include?(options[:behaviour]) }.keys
      end

      def data_type(attribute)
        Pops::Types::TypeParser.singleton.parse(attributes[attribute][:type])
      end

      # The attributes that a resource must have, unless it is to be absent.
      def mandatory
        @mandatory ||= (attributes.keys - with_behaviour(:read_only)).reject do |attribute|
          attribute == :ensure || data_type(attribute).instance?(nil)
        end
      end

      def title_patterns
        return [[/(.*)/m, [[namevars.first]]]] unless definition[:title_patterns]

        definition[:title_patterns].map { |entry| [entry[:pattern], entry[:pattern].names.map { |key| [key.to_sym] }] }
      end

      private

      def checked(attribute, options)
        raise Puppet::DevError, "#{name}.#{attribute} needs a type" unless options.is_a?(Hash) && options[:type]

        behaviour = (options[:behaviour] || options[:behavior])&.to_sym
        unless BEHAVIOURS.include?(behaviour)
          raise Puppet::DevError, "#{name}.#{attribute} has an unknown behaviour, '#{behaviour}'"
        end

        behaviour ? options.merge(behaviour: behaviour) : options
      end
    end
  end
end
