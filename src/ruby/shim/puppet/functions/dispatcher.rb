# frozen_string_literal: true

module Puppet
  module Functions
    # Picks a signature for a call that Ruby code makes. The compiler picks for its own calls before it sends them.
    class Dispatcher
      attr_reader :signatures

      def initialize(function_class)
        @class = function_class
        @signatures = []
      end

      def dispatch(function, scope, args, &block)
        index = signatures[0].obviously_fits?(args, block) ? 0 : choose(args, block)
        result = signatures[index].invoke(function, scope, args, block)
        if signatures[index].checks_result?
          Bunraku::Bridge.call('function.check_result', @class.name, @class.file, index, result)
        end
        result
      end

      private

      def choose(args, block)
        # stdlib passes the scope itself, as an argument of type Any.
        values = args.map { |arg| arg.is_a?(Parser::Scope) ? nil : arg }
        Bunraku::Bridge.call('function.choose', @class.name, @class.file, values, block && Blocks.range(block))
      end
    end
  end
end
