# frozen_string_literal: true

module Puppet
  # The modern function API. Signatures are declared here and checked by the compiler's own type system.
  module Functions
    autoload :Blocks, "#{__dir__}/functions/blocks.rb"
    autoload :Dispatcher, "#{__dir__}/functions/dispatcher.rb"
    autoload :Signature, "#{__dir__}/functions/signature.rb"

    class << self
      def create_function(name, base = Function, &body)
        function = Class.new(base)
        function.define_singleton_method(:name) { name.to_s }
        function.class_eval(&body)
        function.dispatcher.signatures << default_signature(function) if function.dispatcher.signatures.empty?
        @created = function
      end

      def create_loaded_function(name, _loader, base = Function, &body)
        create_function(name, base, &body)
      end

      def load_file(name, file)
        @created = nil
        load file
        unless @created&.name&.casecmp?(name)
          raise ParseError.new("This file should create the function '#{name}'", file, 1)
        end

        @created.tap { |function| function.file = file }
      end

      private

      def default_signature(function)
        method = function.name.split('::').last
        return Signature.of_method(function.instance_method(method)) if function.method_defined?(method)

        raise ArgumentError, "The function '#{function.name}' has no dispatch and no method named '#{method}'"
      end
    end

    # The base of every modern function. There is one instance per compile.
    class Function
      # Collects the aliases of `local_types`.
      LocalTypes = Struct.new(:definitions) do
        def type(definition)
          definitions << definition
        end
      end

      class << self
        attr_accessor :file

        def dispatcher
          @dispatcher ||= Dispatcher.new(self)
        end

        def signatures
          dispatcher.signatures
        end

        def dispatch(method, &declaration)
          signatures << Signature.new(method).tap { |signature| signature.instance_eval(&declaration) if declaration }
        end

        # The method gives the text of the error for arguments that fit this signature.
        def argument_mismatch(method, &declaration)
          dispatch(method, &declaration).last.refuses = true
        end

        def local_types(&declaration)
          LocalTypes.new(type_definitions).instance_eval(&declaration)
        end

        def type_definitions
          @type_definitions ||= []
        end

        def describe
          [signatures.map(&:describe), type_definitions, instance_method(:call).owner != Function]
        end
      end

      def call(scope, *args, &block)
        self.class.dispatcher.dispatch(self, scope, args, &block)
      end

      def invoke_signature(index, scope, args, block)
        self.class.signatures[index].invoke(self, scope, args, block)
      end

      def closure_scope
        Bunraku::Session.scope(Bunraku::Session::TOP_SCOPE)
      end

      def call_function(name, *args, &block)
        Bunraku::Session.call_function(closure_scope, name, args, &block)
      end

      def loader
        Parser::Compiler.loaders
      end
    end

    # A function that may ask for the scope of its caller.
    class InternalFunction < Function
      def call_function_with_scope(scope, name, *args, &block)
        Bunraku::Session.call_function(scope, name, args, &block)
      end
    end
  end
end
