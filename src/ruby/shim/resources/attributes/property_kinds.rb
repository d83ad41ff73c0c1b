# frozen_string_literal: true

module Puppet
  class Property
    # A property that takes true, false, yes or no, and gives true or false.
    class Boolean < Property
      def unsafe_munge(value)
        Parameter::Boolean.coerce(value)
      end
    end

    # A set that the provider reads and writes as delimited text. Unless it is inclusive, other members may stay.
    class List < Property
      def delimiter
        ','
      end

      # The name of the parameter that says whether the list is inclusive.
      def membership
        :membership
      end

      def inclusive?
        @resource[membership] == :inclusive
      end

      def retrieve
        current = provider&.send(name)
        return :absent if !current || current == :absent

        current.is_a?(Array) ? current : current.split(delimiter)
      end

      def should
        dearrayify(inclusive? ? @should : add_should_with_current(@should, retrieve)) if @should
      end

      def insync?(current)
        !current || prepare_is_for_comparison(current) == should
      end

      def is_to_s(current)
        current.is_a?(Array) ? current.join(delimiter) : super
      end

      def add_should_with_current(wanted, current)
        current.is_a?(Array) ? wanted | current : wanted.uniq
      end

      def prepare_is_for_comparison(current)
        dearrayify(current == :absent ? [] : current)
      end

      def dearrayify(members)
        members.sort.join(delimiter)
      end
    end

    # A list whose order counts.
    class OrderedList < List
      def dearrayify(members)
        members.join(delimiter)
      end
    end

    # A hash, written as one or as `key=value` strings. When it is inclusive, other keys are given nil, to go.
    class KeyValue < Property
      class << self
        attr_accessor :log_only_changed_or_new_keys
      end

      def separator
        '='
      end

      def delimiter
        ';'
      end

      def membership
        :key_value_membership
      end

      def inclusive?
        @resource[membership] == :inclusive
      end

      def unsafe_validate(value)
        return if value.is_a?(Hash) || value.to_s.include?(separator)

        raise ArgumentError, "Expected a hash, or a key and a value with '#{separator}' between them"
      end

      def unsafe_munge(value)
        return value.to_h { |key, text| [key.to_s.strip.to_sym, text.to_s] } if value.is_a?(Hash)

        key, text = value.split(separator, 2)
        { key.strip.to_sym => text }
      end

      def retrieve
        provider&.send(name) || :absent
      end

      def should
        process_current_hash(retrieve).merge(hashify_should) if @should
      end

      def insync?(current)
        !current || current == should
      end

      def hashify_should
        @should.reduce({}, :merge)
      end

      def process_current_hash(current)
        return {} unless current.is_a?(Hash)

        inclusive? ? current.transform_values { nil } : current
      end

      def hash_to_key_value_s(pairs)
        pairs.is_a?(Hash) ? pairs.map { |pair| pair.join(separator) }.join(delimiter) : pairs.to_s
      end
      alias is_to_s hash_to_key_value_s
      alias should_to_s hash_to_key_value_s
    end
  end
end
