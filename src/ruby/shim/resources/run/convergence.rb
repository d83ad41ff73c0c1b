# frozen_string_literal: true

module Bunraku
  module Resources
    # One resource's turn: which properties differ, and setting them.
    class Convergence
      REDACTED = '[redacted]'

      def initialize(resource)
        @resource = resource
        @state = resource.retrieve_resource
        @existence = resource.property(:ensure)
        @unchecked = resource.present?(@state) ? resource.properties : [*@existence]
      end

      # The next property that differs: its name, what it is, what it should be, and the error if it could not be
      # compared. Each is compared only once those before it are set, since `insync?` may look at the machine.
      def next_difference
        while (property = @unchecked.shift)
          found = difference(property) or next
          @unchecked.clear if property.equal?(@existence)
          return found
        end
      end

      # Returns what to say of the change.
      def sync(name)
        property = @resource.property(name)
        property.sync
        return "changed #{REDACTED} to #{REDACTED}" if property.sensitive

        Secrets.scrub(property.change_to_s(@state[name], property.should).to_s)
      end

      private

      # As in Puppet, a property whose wanted value is false is left alone.
      def difference(property)
        current = @state[property]
        return if !property.should || property.safe_insync?(current)

        [property.name, shown(property, :is_to_s, current), shown(property, :should_to_s, property.should), nil]
      rescue StandardError, ScriptError => e
        [property.name, '', '', Run.fault(e)]
      end

      # A type that cannot print a value can still set it.
      def shown(property, printer, value)
        property.sensitive ? REDACTED : Secrets.scrub(property.public_send(printer, value).to_s)
      rescue StandardError
        Secrets.scrub(Display.value(value))
      end
    end
  end
end
