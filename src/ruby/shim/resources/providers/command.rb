# frozen_string_literal: true

module Bunraku
  module Resources
    # A program that a provider has declared. The block of `has_command` runs on it.
    class Command
      attr_reader :path

      def initialize(path)
        @path = path
        @environment = {}
        @optional = false
      end

      def is_optional
        @optional = true
      end

      def optional?
        @optional
      end

      def environment(variables)
        @environment = @environment.merge(variables)
      end

      def execute(*arguments)
        program = Puppet::Util.which(path) or raise Puppet::MissingCommand, "The command #{path} is missing"
        options = { failonfail: true, combine: true, custom_environment: @environment }
        Puppet::Util::Execution.execute([program, *arguments], options)
      end
    end
  end
end
