# frozen_string_literal: true

module Puppet
  class Property
    # The property that `ensurable` declares. It asks the provider, or else the resource itself.
    class Ensure < Property
      self.name = :ensure

      def self.defaultvalues
        newvalue(:present) { ensure_handler(:create).create }
        newvalue(:absent) { ensure_handler(:destroy).destroy }
        defaultto { :present if @resource.managed? }
      end

      def retrieve
        ensure_handler(:exists?).exists? ? :present : :absent
      end

      def change_to_s(current, wanted)
        return 'created' if current.nil? || current == :absent
        return 'removed' if wanted == :absent

        "#{name} changed #{is_to_s(current)} to #{should_to_s(wanted)}"
      end

      private

      def ensure_handler(action)
        [provider, @resource].find { |candidate| candidate.respond_to?(action) } or
          raise Puppet::Error, "Neither the type #{@resource.type} nor its provider defines '#{action}'"
      end
    end
  end
end
