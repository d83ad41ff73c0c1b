# frozen_string_literal: true

module Puppet
  # An attribute of a resource that is not read back from the machine. `newparam` makes a subclass for each.
  class Parameter
    include Puppet::Util
    include Puppet::Util::Errors
    include Bunraku::Resources::Voice

    autoload :Boolean, "#{__dir__}/parameter_kinds"
    autoload :Path, "#{__dir__}/parameter_kinds"
    autoload :PackageOptions, "#{__dir__}/parameter_kinds"

    class << self
      include Puppet::Util
      include Bunraku::Resources::Documented
      include Bunraku::Resources::Voice

      attr_accessor :name, :metaparam
      attr_reader :required_features

      # A hook: it runs on each new attribute class, before that class's own block.
      def initvars; end

      def value_collection
        @value_collection ||= Bunraku::Resources::AllowedValues.new
      end

      def newvalues(*names)
        value_collection.newvalues(*names)
      end

      def aliasvalue(name, other)
        value_collection.aliasvalue(name, other)
      end

      def defaultto(value = nil, &block)
        raise Puppet::DevError, 'defaultto needs a value or a block' if value.nil? && !block

        define_method(:default, &(block || proc { value }))
      end

      def nodefault
        undef_method(:default) if method_defined?(:default)
      end

      # These blocks become methods, because modules use `return` and `super` in them.
      def validate(&block)
        define_method(:unsafe_validate, &block)
      end

      def munge(&block)
        define_method(:unsafe_munge, &block)
      end

      def unmunge(&block)
        define_method(:unsafe_unmunge, &block)
      end

      def sensitive(value = nil, &block)
        define_method(:is_sensitive, &(block || proc { value }))
      end

      def isnamevar
        @isnamevar = @required = true
      end

      def isnamevar?
        @isnamevar
      end

      # Puppet records this and never enforces it.
      def isrequired
        @required = true
      end

      def required?
        @required
      end

      def required_features=(features)
        @required_features = [features].flatten.map { |feature| feature.to_s.downcase.to_sym }
      end

      def format_value_for_display(value)
        Bunraku::Resources::Display.value(value)
      end
    end

    attr_accessor :resource, :parent, :sensitive

    def initialize(options = nil, resource: nil, value: nil, should: nil)
      @resource = resource || options&.fetch(:resource)
      given = value.nil? ? should : value
      self.value = given unless given.nil?
    end

    def value
      unmunge(@value) unless @value.nil?
    end

    def value=(value)
      validate(value)
      @value = munge(value)
    end

    def validate(value)
      unsafe_validate(value)
    end

    def munge(value)
      unsafe_munge(value)
    end

    def unmunge(value)
      unsafe_unmunge(value)
    end

    def unsafe_validate(value)
      self.class.value_collection.validate(value)
    end

    def unsafe_munge(value)
      self.class.value_collection.munge(value)
    end

    def unsafe_unmunge(value)
      value
    end

    %i[name isnamevar? required? metaparam].each { |query| define_method(query) { self.class.public_send(query) } }
    %i[provider noop file line version tags].each { |query| define_method(query) { @resource.public_send(query) } }

    def path
      "#{@resource.ref}/#{name}"
    end
    alias log_source path

    def log(message)
      @resource.log(message)
    end

    def format(template, *values)
      template % values.map { |value| sensitive ? '[redacted]' : value }
    end

    def to_s
      name.to_s
    end

    def inspect
      "#<#{self.class}>"
    end
  end
end
