# frozen_string_literal: true

module Puppet
  # An attribute that is read from the machine, compared with what is wanted, and set.
  class Property < Parameter
    autoload :Ensure, "#{__dir__}/ensure"
    %i[Boolean List OrderedList KeyValue].each { |kind| autoload kind, "#{__dir__}/property_kinds" }

    class << self
      attr_accessor :unmanaged
      attr_writer :idempotent

      def idempotent
        @idempotent != false
      end

      def array_matching
        @array_matching || :first
      end

      def array_matching=(mode)
        raise ArgumentError, "array_matching is :first or :all, not #{mode}" unless %w[first all].include?(mode.to_s)

        @array_matching = mode.to_sym
      end

      # Declares a value and, with a block, how to bring it about.
      def newvalue(name, options = {}, &block)
        entry = value_collection.newvalue(name, options)
        entry.action = block ? define_method(options[:method] || "set_#{entry.name}", &block) : options[:method]
        entry
      end

      def value_name(value)
        value_collection.match?(value)&.name
      end

      def value_option(name, option)
        value_collection.value(name)&.[](option)
      end
    end

    # What the manifest gave, before munging.
    attr_reader :shouldorig

    def should
      return unless @should

      match_all? ? @should.map { |value| unmunge(value) } : unmunge(@should.first)
    end

    def should=(values)
      @shouldorig = values.is_a?(Array) ? values : [values]
      @shouldorig.each { |value| validate(value) }
      @should = @shouldorig.map { |value| munge(value) }
    end

    def value
      should
    end

    def value=(values)
      self.should = values
    end

    def unsafe_validate(value)
      super
      validate_features_per_value(value)
    end

    def validate_features_per_value(value)
      needed = self.class.value_collection.match?(value)&.required_features unless self.class.value_collection.empty?
      return if needed.nil? || needed.empty? || provider.nil? || provider.satisfies?(needed)

      raise ArgumentError, "The provider #{provider.class.name} cannot set #{name} to '#{value}', " \
                           "which needs the feature #{needed.join(' and ')}"
    end

    def match_all?
      self.class.array_matching == :all
    end

    def idempotent?
      self.class.idempotent
    end

    def retrieve
      provider.send(name)
    end

    def safe_insync?(current)
      @should ? insync?(current) : true
    end

    # An empty array asks for nothing, even where all of its elements count.
    def insync?(current)
      return true if @should.empty?
      return @should.any? { |wanted| property_matches?(current, wanted) } unless match_all?

      current == @should || current == @should.map(&:to_s)
    end

    def property_matches?(current, wanted)
      current == wanted || current == wanted.to_s
    end

    def sync
      set(should)
    end

    def set(value)
      action = self.class.value_collection.match?(value)&.action
      return call_provider(value) unless action

      method(action).arity.positive? ? send(action, self) : send(action)
    end

    def call_provider(value)
      unless provider.respond_to?("#{name}=")
        raise Puppet::Error, "Nothing can set #{name}: the type gives no block for it, and no provider has '#{name}='"
      end

      provider.send("#{name}=", value)
    end

    def is_to_s(value)
      self.class.format_value_for_display(value)
    end

    def should_to_s(value)
      self.class.format_value_for_display(value)
    end

    def change_to_s(current, wanted)
      return "defined '#{name}' as #{should_to_s(wanted)}" if current == :absent
      return "undefined '#{name}' from #{is_to_s(current)}" if [:absent, [:absent]].include?(wanted)

      "#{name} changed #{is_to_s(current)} to #{should_to_s(wanted)}"
    end
  end
end
