# frozen_string_literal: true

require_relative 'suitable'

module Facter
  module Util
    # One way of finding a fact: a block or a command.
    class Resolution
      include Core::Suitable

      attr_writer :value

      class << self
        %i[exec which absolute_path? expand_command with_env search_paths].each do |name|
          define_method(name) { |*args, &block| Core::Execution.public_send(name, *args, &block) }
        end
      end

      def options(given)
        super
        @value = given[:value] if given.key?(:value)
      end

      def setcode(command = nil, &block)
        raise ArgumentError, 'setcode needs a command or a block' unless command || block

        @code = command ? -> { Core::Execution.exec(command).then { |output| output unless output == '' } } : block
      end

      private

      def compute
        @value.nil? ? @code&.call : @value
      end
    end
  end
end
