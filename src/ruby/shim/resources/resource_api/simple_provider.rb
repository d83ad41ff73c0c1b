# frozen_string_literal: true

module Puppet
  module ResourceApi
    # A provider that defines `create`, `update` and `delete` in place of `set`.
    class SimpleProvider
      def set(context, changes)
        unless context.type.ensurable?
          raise Puppet::DevError,
                "#{self.class} is a SimpleProvider, so its type needs ensure"
        end

        changes.each do |name, change|
          current = change.fetch(:is) { get(context).find { |found| found[context.type.namevars.first] == name } }
          wanted = change[:should]
          case [current, wanted].map { |state| !state.nil? && state[:ensure].to_s != 'absent' }
          when [false, true] then context.creating(name) { create(context, name, wanted) }
          when [true, true] then context.updating(name) { update(context, name, wanted) }
          when [true, false] then context.deleting(name) { delete(context, name) }
          end
        end
      end

      %i[create update delete].each do |action|
        define_method(action) { |*| raise Puppet::DevError, "#{self.class} does not define #{action}" }
      end
    end
  end
end
