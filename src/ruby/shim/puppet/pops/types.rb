# frozen_string_literal: true

module Puppet
  module Pops
    # Stand-ins for data types. Every question about one is answered by the type system on the other side.
    module Types
      %i[TypeParser TypeCalculator TypeFactory TypeAsserter TypeMismatchDescriber TypeAssertionError
         TypeFormatter StringConverter].each { |name| autoload name, "#{__dir__}/type_tools.rb" }
      %i[Iterable Iterator].each { |name| autoload name, "#{__dir__}/iterable.rb" }

      def self.stand_in(number, family, name, title)
        class_name = "P#{family}Type"
        (const_defined?(class_name, false) ? const_get(class_name) : PAnyType).new(number, name, title)
      end

      StructMember = Struct.new(:name, :value_type)

      # Any type.
      class PAnyType
        attr_reader :name
        # The text that it was parsed from. With that it outlives its compile, as a module's constant must.
        attr_writer :written

        def self.const_missing(name)
          name == :DEFAULT ? TypeParser.singleton.parse(self.name[/P(\w+)Type\z/, 1]) : super
        end

        def initialize(number, name, title)
          @number = number
          @name = name
          @title = title
        end

        def instance?(value, _guard = nil)
          Bunraku::Bridge.call('type.has', self, value)
        end

        def assignable?(other, _guard = nil)
          Bunraku::Bridge.call('type.accepts', self, other)
        end
        alias >= assignable?

        def <=(other)
          other.assignable?(self)
        end

        def ==(other)
          other.is_a?(PAnyType) && other.to_s == to_s
        end
        alias eql? ==

        def hash
          to_s.hash
        end

        def generalize
          Bunraku::Bridge.call('type.generalize', self)
        end

        def resolved_type
          Bunraku::Bridge.call('type.resolve', self)
        end

        def create(*args)
          Bunraku::Bridge.call('value.new', self, args)
        end

        %w[element_type key_type value_type types type optional_type values patterns from to numeric_from
           numeric_to].each do |part|
          define_method(part) { parts.fetch(part) { raise NoMethodError, "The type #{name} has no #{part}" } }
        end

        def elements
          parts.fetch('members', []).map { |member| StructMember.new(*member) }
        end

        def simple_name
          self.class.name[/P(\w+)Type\z/, 1]
        end

        def to_s
          @to_s ||= Bunraku::Bridge.call('value.text', self)
        end
        alias inspect to_s
        alias to_alias_expanded_s to_s

        def to_wire
          [:Type, @number, @written]
        end

        private

        def parts
          @parts ||= Bunraku::Bridge.call('type.parts', self)
        end
      end

      class PScalarType < PAnyType; end
      class PScalarDataType < PScalarType; end
      class PNumericType < PScalarDataType; end
      class PCollectionType < PAnyType; end
      class PCatalogEntryType < PAnyType; end

      {
        PAnyType => %w[Undef Default Variant Optional NotUndef Type Callable Iterable Iterator Struct Tuple URI Object
                       Runtime Init TypeAlias Sensitive Binary SemVerRange],
        PScalarType => %w[Regexp Timestamp Timespan SemVer],
        PScalarDataType => %w[String Enum Pattern Boolean],
        PNumericType => %w[Integer Float],
        PCollectionType => %w[Array Hash]
      }.each { |parent, names| names.each { |name| const_set(:"P#{name}Type", Class.new(parent)) } }
      PSensitiveType.autoload :Sensitive, "#{__dir__}/sensitive.rb"
      PBinaryType.autoload :Binary, "#{__dir__}/binary.rb"

      # A resource type, or a reference to a resource.
      class PResourceType < PCatalogEntryType
        attr_reader :title

        def type_name
          name unless name == 'Resource'
        end

        def to_legacy
          title ? Resource.new(name, title) : self
        end
      end

      # A reference to a class.
      class PClassType < PCatalogEntryType
        def class_name
          @title
        end

        def to_legacy
          @title ? Resource.new('Class', @title) : self
        end
      end
    end
  end
end
