# frozen_string_literal: true

module Puppet
  module Functions
    # Blocks cross the bridge as a number, and the least and the most arguments that they take (nil for no limit).
    module Blocks
      @lent = []

      # A lambda of a manifest, as a Ruby block.
      class Borrowed < Proc
        attr_accessor :parameters

        def arity
          required = parameters.count { |kind, _| kind == :req }
          required == parameters.size ? required : -required - 1
        end
      end

      class << self
        def borrow(number, least, most)
          block = Borrowed.new do |*args|
            Bunraku::Bridge.call('block.call', number, args).fetch(0) { raise StopIteration, 'break() was called here' }
          end
          kinds = ([:req] * least) + (most ? [:opt] * (most - least) : [:rest])
          block.parameters = kinds.each_with_index.map { |kind, index| [kind, :"arg#{index}"] }
          block
        end

        def lend(block)
          return yield nil unless block

          begin
            @lent << block
            yield [@lent.size - 1, *range(block)]
          ensure
            @lent.pop
          end
        end

        def lent(number)
          @lent.fetch(number)
        end

        def range(block)
          kinds = block.parameters.map(&:first)
          least = block.arity.negative? ? -block.arity - 1 : block.arity
          [least, kinds.include?(:rest) ? nil : kinds.count { |kind| %i[req opt].include?(kind) }]
        end
      end
    end
  end
end
