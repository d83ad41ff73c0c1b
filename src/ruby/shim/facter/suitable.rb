# frozen_string_literal: true

module Facter
  module Core
    # What both kinds of resolution have: confines, a weight and a time limit.
    module Suitable
      attr_reader :name, :fact
      attr_writer :timeout, :weight

      def initialize(name, fact)
        @name = name
        @fact = fact
        @confines = []
      end

      def options(given)
        @weight = given[:weight] if given.key?(:weight)
        @timeout = given[:timeout] if given.key?(:timeout)
      end

      def confine(facts = nil, &block)
        case facts
        when Hash then facts.each { |fact, wanted| @confines << -> { matches?(Facter.value(fact), wanted) } }
        when nil then @confines << block if block
        else @confines << -> { (value = compared(Facter.value(facts))).nil? ? false : !block || block.call(value) }
        end
      end

      def has_weight(weight)
        @weight = weight
        self
      end

      # A resolution that is confined more narrowly is the better informed.
      def weight
        @weight || @confines.size
      end

      def suitable?
        @confines.all? do |confine|
          confine.call
        rescue StandardError => e
          Facter.debug("a confine of '#{fact.name}' failed: #{e.message}")
          false
        end
      end

      def timeout
        @timeout || 0
      end

      def on_flush(&block)
        @on_flush = block
      end

      def flush
        @on_flush&.call
      end

      def value
        timeout.to_f.positive? ? Timeout.timeout(timeout) { compute } : compute
      end

      private

      def matches?(value, wanted)
        !value.nil? && [wanted].flatten.any? { |one| compared(one) === compared(value) } # rubocop:disable Style/CaseEquality
      end

      def compared(value)
        value.is_a?(String) || value.is_a?(Symbol) ? value.to_s.downcase : value
      end
    end
  end
end
