# frozen_string_literal: true

require_relative 'suitable'

module Facter
  module Core
    # A resolution that is put together from chunks, some of which build on others.
    class Aggregate
      include Suitable

      def chunk(name, options = {}, &block)
        raise ArgumentError, 'chunk needs a block' unless block

        chunks[name] = [Array(options[:require]), block]
      end

      def aggregate(&block)
        raise ArgumentError, 'aggregate needs a block' unless block

        @aggregate = block
      end

      private

      def chunks
        @chunks ||= {}
      end

      def compute
        results = {}
        chunks.each_key { |name| run(name, results, []) }
        @aggregate ? @aggregate.call(results) : results.values.reduce { |whole, part| merge(whole, part) }
      end

      def run(name, results, callers)
        raise "its chunks require each other: #{[*callers, name].join(', ')}" if callers.include?(name)

        results.fetch(name) do
          required, block = chunks.fetch(name) { raise "it has no chunk named '#{name}'" }
          results[name] = block.call(*required.map { |other| run(other, results, [*callers, name]) })
        end
      end

      def merge(left, right)
        return left.nil? ? right : left if left.nil? || right.nil?
        return left + right if left.is_a?(Array) && right.is_a?(Array)
        return left.merge(right) { |_, one, other| merge(one, other) } if left.is_a?(Hash) && right.is_a?(Hash)

        raise "its chunks cannot be merged: two give the same part, as a #{left.class} and a #{right.class}"
      end
    end
  end
end
