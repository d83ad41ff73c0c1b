# frozen_string_literal: true

module Bunraku
  module Resources
    # The current values of a resource's properties. Modules index it by name and by the property itself.
    class State < Hash
      def self.of(values)
        values.is_a?(State) ? values : values.to_hash.each_with_object(new) { |(name, value), all| all[name] = value }
      end

      %i[[] include? key? delete].each { |method| define_method(method) { |name| super(name.to_s.to_sym) } }

      def []=(name, value)
        super(name.to_s.to_sym, value)
      end
    end
  end
end
