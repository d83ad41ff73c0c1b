# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # What `reverse_each`, `step` and their kin return.
      class Iterator < Bunraku::Held
        include Enumerable

        def each(&block)
          Bunraku::Bridge.call('value.elements', self).each(&block)
        end
      end

      # The elements of anything that a manifest can iterate over.
      class Iterable
        include Enumerable

        def self.on(value)
          case value
          when Array, Hash then new(value)
          when String then new(value.chars)
          when Integer then new(0...value) unless value.negative?
          when Iterator, PIntegerType, PEnumType, PTypeAliasType then new(Bunraku::Bridge.call('value.elements', value))
          end
        end

        def self.asserted_iterable(_caller, value, *)
          on(value) or raise ArgumentError, "A value of the class #{value.class} cannot be iterated over"
        end

        def initialize(elements)
          @elements = elements
        end

        def each(&block)
          @elements.each(&block)
        end

        def next
          (@cursor ||= @elements.each).next
        end

        def size
          @elements.size
        end

        def hash_style?
          @elements.is_a?(Hash)
        end
      end
    end
  end
end
