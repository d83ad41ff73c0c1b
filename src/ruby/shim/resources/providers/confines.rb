# frozen_string_literal: true

module Bunraku
  module Resources
    # The conditions under which a provider can work. They are tested anew each time, since a run changes the machine.
    class Confines
      QUANTIFIERS = { 'true' => :all?, 'false' => :none?, 'any' => :any? }.freeze

      # Whether a fact has one of the values that `confine` or `defaultfor` lists.
      def self.fact_matches?(name, wanted)
        actual = Facter.value(name).to_s
        return false if actual.empty?

        [wanted].flatten.any? { |one| one.is_a?(Regexp) ? one.match?(actual.downcase) : actual.casecmp?(one.to_s) }
      end

      def initialize
        @tests = []
      end

      def add(tests)
        kind = tests[:for_binary] ? { exists: :command } : {}
        tests.each do |test, values|
          next if test == :for_binary

          @tests << [kind.fetch(test, test.to_sym), values.is_a?(Array) ? values : [values]]
        end
      end

      # The first condition that does not hold, in words; nil if all do.
      def unmet
        @tests.each do |test, values|
          reason = check(test, values)
          return reason if reason
        end
        nil
      end

      private

      def check(test, values)
        case test.to_s
        when 'command' then lacking(values, 'the command %s is missing') { |name| name && Puppet::Util.which(name) }
        when 'exists' then lacking(values, '%s does not exist') { |path| path && File.exist?(path) }
        when 'feature' then lacking(values, 'the feature %s is missing') { |name| Puppet.features.send("#{name}?") }
        when *QUANTIFIERS.keys
          'a condition of its own does not hold' unless values.send(QUANTIFIERS[test.to_s]) { |value| outcome(value) }
        else "#{test} is not #{values.join(' or ')}" unless variable_matches?(test, values)
        end
      end

      def lacking(values, template, &present)
        missing = values.reject(&present)
        format(template, missing.first) unless missing.empty?
      end

      def outcome(value)
        value.respond_to?(:call) ? value.call : value
      end

      # Unlike `defaultfor`, a confine may name a setting, and takes no patterns.
      def variable_matches?(name, values)
        actual = Facter.value(name)
        actual = Puppet[name] if actual.nil? && Puppet.settings.include?(name)
        values.any? { |value| value.to_s.casecmp?(actual.to_s) }
      end
    end
  end
end
