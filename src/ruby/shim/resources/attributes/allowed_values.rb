# frozen_string_literal: true

module Bunraku
  module Resources
    # What `newvalues` has declared for one attribute: words, with their aliases, and patterns.
    class AllowedValues
      Entry = Struct.new(:name, :aliases, :action, :event, :required_features) do
        def regex?
          name.is_a?(Regexp)
        end
      end

      def initialize
        @entries = {}
      end

      def newvalue(name, options = {})
        name = word(name) unless name.is_a?(Regexp)
        @entries[name] = Entry.new(name, [], nil, options[:event], Array(options[:required_features]))
      end

      def newvalues(*names)
        names.each { |name| newvalue(name) }
      end

      def aliasvalue(name, other)
        entry = match?(other) or raise Puppet::DevError, "Cannot make an alias of the undeclared value #{other}"
        entry.aliases << word(name)
      end

      # The entry that covers a value. Words come before patterns, whatever the order of declaration.
      def match?(value)
        symbol = word(value)
        @entries[symbol] ||
          @entries.each_value.find { |entry| entry.aliases.include?(symbol) } ||
          @entries.each_value.find { |entry| entry.regex? && entry.name.match?(symbol) }
      end

      def munge(value)
        entry = match?(value) unless empty?
        entry && !entry.regex? ? entry.name : value
      end

      def validate(value)
        return if empty? || match?(value)

        choices = []
        choices << "one of #{values.join(', ')}" unless values.empty?
        choices << "text that matches #{regexes.join(' or ')}" unless regexes.empty?
        raise ArgumentError, "Invalid value #{value.inspect}: expected #{choices.join(', or ')}"
      end

      def value(name)
        @entries[name]
      end

      def values
        @entries.keys.grep_v(Regexp)
      end

      def regexes
        @entries.keys.grep(Regexp).map(&:inspect)
      end

      def empty?
        @entries.empty?
      end

      private

      def word(value)
        value.is_a?(Symbol) ? value : value.to_s.scrub.to_sym
      end
    end
  end
end
