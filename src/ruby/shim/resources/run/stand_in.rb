# frozen_string_literal: true

module Bunraku
  module Resources
    # A resource that is not managed in Ruby, as module code sees it: its attributes as the catalog has them.
    # One that module code has made, and that is in no catalog yet, keeps its own.
    module StandIn
      class NotYetKnown < Puppet::Error; end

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
        if catalog&.details_of(self)&.unknown&.include?(name.to_s)
          raise NotYetKnown, "It reads '#{name}' of #{ref}, which has no value yet"
        end

        interpret(name, to_hash.fetch(name) { @title if name == name_var || name == :name })
      end
      alias value []
      alias should []

      def []=(name, value)
        catalog ? catalog.change(self, name, value) : @values[name.to_sym] = value
      end

      def to_hash
        catalog ? catalog.details_of(self).parameters : @values
      end
      alias original_parameters to_hash

      def provider
        @provider ||= self.class.new(to_hash.slice(:provider).merge(name: name)).provider if self.class.providers?
      end

      private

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
