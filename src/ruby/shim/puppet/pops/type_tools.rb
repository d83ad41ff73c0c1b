# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class TypeAssertionError < Puppet::Error; end

      # These classes have no state, so each answers on the class what it answers on an instance.
      class Tool
        def self.singleton
          @singleton ||= new
        end

        def self.method_missing(name, *args, &block)
          respond_to_missing?(name) ? singleton.public_send(name, *args, &block) : super
        end

        def self.respond_to_missing?(name, _include_private = false)
          method_defined?(name, false)
        end
      end

      # Types from text.
      class TypeParser < Tool
        def parse(text, _context = nil)
          (Bunraku::Session.memo[:types] ||= {})[text] ||=
            Bunraku::Bridge.call('type.parse', text.to_s).tap { |type| type.written = text }
        end
      end

      # Types from values.
      class TypeCalculator < Tool
        def instance?(type, value)
          type.is_a?(::Module) ? value.is_a?(type) : type.instance?(value)
        end

        def assignable?(type, other)
          type.assignable?(other)
        end

        def infer(value)
          Bunraku::Bridge.call('type.of', value, false)
        end

        def infer_set(value)
          Bunraku::Bridge.call('type.of', value, true)
        end

        def infer_generic(value)
          infer(value).generalize
        end

        def generalize(type)
          type.generalize
        end

        def string(type)
          type.to_s
        end
      end

      # Types from their parts.
      class TypeFactory < Tool
        %w[Any Undef Default String Integer Float Numeric Boolean Scalar ScalarData Data RichData Regexp Binary
           Timestamp Timespan Collection Enum Pattern Variant Optional NotUndef Struct Sensitive Resource Iterable
           Callable SemVer SemVerRange].each do |name|
          define_method(name.gsub(/(?<=.)(?=[A-Z])/, '_').downcase) { |*parameters| build(name, *parameters) }
        end

        def array_of(type)
          build('Array', type)
        end

        def hash_of(value, key = scalar)
          build('Hash', key, value)
        end

        def hash_kv(key, value)
          build('Hash', key, value)
        end

        def range(from, to)
          build('Integer', from, to)
        end

        def tuple(types)
          build('Tuple', *types)
        end

        def host_class(*name)
          build('Class', *name)
        end

        private

        def build(name, *parameters)
          type = TypeParser.singleton.parse(name)
          parameters.empty? ? type : Bunraku::Bridge.call('type.with', type, parameters)
        end
      end

      # Raises unless a value is of a type.
      class TypeAsserter < Tool
        def assert_instance_of(subject, type, value, nil_ok = false) # rubocop:disable Style/OptionalBooleanParameter
          return value if (nil_ok && value.nil?) || type.instance?(value)

          subject = yield subject if block_given?
          subject = format(*subject) if subject.is_a?(Array)
          raise TypeAssertionError, "#{subject} #{Bunraku::Bridge.call('type.mismatch', type, value)}"
        end
      end

      # Says how two types differ.
      class TypeMismatchDescriber < Tool
        def describe_mismatch(subject, expected, actual)
          return '' if expected.assignable?(actual)

          "#{subject} expects #{expected.to_s.match?(/\A[AEIOU]/) ? 'an' : 'a'} #{expected} value, got #{actual.name}"
        end
      end

      # Types as text.
      class TypeFormatter < Tool
        def string(type)
          type.to_s
        end
      end

      # `String(value, format)`.
      class StringConverter < Tool
        def convert(value, formats = :default)
          TypeFactory.singleton.string.create(value, formats)
        end
      end
    end
  end
end
