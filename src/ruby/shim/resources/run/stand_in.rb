# frozen_string_literal: true

module Bunraku
  module Resources
    # A resource that is not managed in Ruby, as module code sees it: its attributes as the catalog has them.
    # One that module code has made, and that is in no catalog yet, keeps its own.
    module StandIn
      def self.for(type, title, reference, catalog)
        made = type.allocate
        made.extend(self) unless type.include?(self)
        made.stand_for(title, reference, catalog)
      end

      attr_reader :ref
      alias to_s ref

      def initialize(given)
        @values = given.to_hash.transform_keys(&:to_sym)
        title = @values.delete(:title) || @values[:name] || @values[name_var]
        raise Puppet::Error, 'A resource needs a title or a name' unless title

        @values[name_var] ||= @values.delete(:name) || title if name_var
        stand_for(title, "#{type.capitalize}[#{title}]", nil)
      end

      def stand_for(title, reference, catalog)
        @title = title
        @ref = reference
        @catalog = catalog
        @parameters = {}
        self
      end

      def [](name)
        name = name.to_sym
        name = name_var if name == :name && name_var
        value = attributes[name] if !catalog || catalog.known?(self, name)
        interpret(name, value.nil? && [name_var, :name].include?(name) ? @title : value)
      end
      alias value []
      alias should []

      def []=(name, value)
        catalog ? catalog.change(self, name, value) : @values[name.to_sym] = value
      end

      def to_hash
        return @values unless catalog

        unknown = catalog.details_of(self).unknown.map(&:to_sym).reject { |name| catalog.known?(self, name) }
        attributes.reject { |name, _| unknown.include?(name) }
      end
      alias original_parameters to_hash

      def provider
        return unless self.class.providers?

        @provider ||= self.class.new({ provider: self[:provider], name: name }.compact).provider
      end

      private

      def attributes
        catalog ? catalog.details_of(self).parameters : @values
      end

      # The little that the core types do to a value before module code sees it.
      def interpret(name, value)
        value = value.unwrap if Secrets.sensitive?(value)
        return value unless value.is_a?(String)
        return value.sub(%r{(?<=.)/+\z}, '') if name == :path && type == :file

        name == :provider || (name == :ensure && value.match?(/\A[a-z]+\z/)) ? value.to_sym : value
      end
    end
  end
end
