# frozen_string_literal: true

module Puppet
  class Provider
    # The base of package providers. They define `instances`, `query`, `install` and `uninstall`.
    class Package < Provider
      def self.prefetch(packages)
        instances.each { |found| packages[found.name]&.provider = found }
      end

      # What was known of a package no longer holds once it has been changed.
      def flush
        @property_hash.clear
      end

      def properties
        @property_hash = query || {} if @property_hash.empty?
        @property_hash[:ensure] = :absent if @property_hash.empty?
        @property_hash.dup
      end

      def validate_source(_source)
        true
      end

      def join_options(options)
        options&.flat_map { |option| option.is_a?(Hash) ? option.sort.map { |pair| pair.join('=') } : option }
      end
    end
  end
end
