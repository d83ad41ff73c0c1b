# frozen_string_literal: true

module Puppet
  module Functions
    # One `dispatch`: its block is run against an instance of this.
    class Signature
      OBVIOUS = { 'Any' => BasicObject, 'String' => String }.freeze

      attr_accessor :refuses

      def self.of_method(method)
        new(method.name).tap do |signature|
          method.parameters.each do |kind, name|
            declaration = { req: :param, opt: :optional_param, rest: :repeated_param }[kind]
            signature.public_send(declaration, 'Any', name || :arg) if declaration
            signature.optional_block_param if kind == :block
          end
        end
      end

      def initialize(method)
        @method = method
        @types = []
        @names = []
        @injected = []
        @least = 0
      end

      def param(type, name)
        raise ArgumentError, "The required parameter '#{name}' follows an optional one" if @least < @types.size

        optional_param(type, name)
        @least += 1
      end
      alias required_param param

      def optional_param(type, name)
        raise ArgumentError, "The parameter '#{name}' follows a repeated one" if @repeats

        @types << type.to_s
        @names << name.to_s
      end

      def repeated_param(type, name)
        optional_param(type, name)
        @repeats = true
      end
      alias optional_repeated_param repeated_param

      def required_repeated_param(type, name)
        param(type, name)
        @repeats = true
      end

      def optional_block_param(*type_and_name)
        @block = type_and_name.size == 2 || type_and_name[0].is_a?(String) ? type_and_name[0].to_s : 'Callable'
      end

      def block_param(*type_and_name)
        optional_block_param(*type_and_name)
        @needs_block = true
      end
      alias required_block_param block_param

      def return_type(type)
        @returns = type.to_s unless type.to_s == 'Any'
      end

      def scope_param
        @injected << [@types.size, :scope]
      end

      def cache_param
        @injected << [@types.size, :cache]
      end

      def describe
        [@types, @names, @least, @repeats || false, @block, @needs_block || false, @returns]
      end

      def checks_result?
        !@returns.nil?
      end

      # True where it takes no type system to see that the arguments fit. That saves a round trip.
      def obviously_fits?(args, block)
        return false if block || @needs_block || args.size < @least || (args.size > @types.size && !@repeats)

        args.each_with_index.all? { |arg, index| (kind = OBVIOUS[@types[index] || @types.last]) && arg.is_a?(kind) }
      end

      def invoke(function, scope, args, block)
        args = args.dup unless @injected.empty?
        @injected.reverse_each { |index, what| args.insert(index, what == :scope ? scope : cache_of(function)) }
        result = function.__send__(@method, *args, &block)
        raise ArgumentError, "'#{function.class.name}' #{result}" if refuses

        result
      end

      private

      def cache_of(function)
        Bunraku::Session.memo[[:cache, function.class]] ||= Cache.new({})
      end

      # What `cache_param` gives: a hash for each owner, which lasts for one compile.
      Cache = Struct.new(:hashes) do
        def retrieve(owner)
          hashes[owner.__id__] ||= {}
        end
      end
    end
  end
end
