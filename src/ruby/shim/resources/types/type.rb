# frozen_string_literal: true

module Puppet
  # The base of every resource type; an instance is one resource. Inside this class `File` is the resource type.
  class Type
    include Comparable
    include Puppet::Util
    include Puppet::Util::Errors
    include Bunraku::Resources::Voice

    extend Puppet::Util
    extend Bunraku::Resources::Voice
    extend Bunraku::Resources::Documented
    extend Bunraku::Resources::Registry
    extend Bunraku::Resources::AttributeDeclarations
    extend Bunraku::Resources::ProviderChoice
    extend Bunraku::Resources::Features

    class << self
      attr_accessor :name, :self_refresh

      def initvars; end

      def validate(&block)
        define_method(:validate, &block)
      end

      def isomorphic?
        defined?(@isomorphic) ? @isomorphic : true
      end

      def needs_ensure_retrieved
        true
      end

      # For each kind of relationship, the blocks that name the targets of each type.
      def automatic_relations
        @automatic_relations ||= {}
      end

      %i[require before subscribe notify].each do |kind|
        define_method("auto#{kind}") { |type, &block| (automatic_relations[kind] ||= {})[type] = block }
        define_method("eachauto#{kind}") { |&block| automatic_relations.fetch(kind, {}).each(&block) }
      end

      # These say whether `puppet device` may manage the type. There are only hosts here.
      %i[apply_to_device apply_to_host apply_to_all].each { |declaration| define_method(declaration) { nil } }
    end

    attr_accessor :catalog, :virtual, :exported
    attr_reader :provider, :original_parameters
    attr_writer :title, :noop, :file, :line

    def initialize(given)
      self.class.providers
      construction = Bunraku::Resources::Construction.new(self, given)
      @parameters = {}
      @title = construction.title
      @catalog = given.respond_to?(:catalog) ? given.catalog : given[:catalog]
      @original_parameters = construction.original_parameters
      construction.run
      set_sensitive_parameters(given.respond_to?(:sensitive_parameters) ? given.sensitive_parameters.to_a : [])
    end

    def [](name)
      attribute = @parameters[name] || @parameters[attribute_named(name)]
      attribute&.value
    end

    def []=(name, value)
      name = attribute_named(name)
      raise Puppet::Error, "Got nil value for #{name}" if value.nil?

      newattr(name)&.value = value
    end

    # The attribute of this name, made if need be. Nil where the provider lacks a feature that it requires.
    def newattr(name)
      name = name.name if name.is_a?(Class)
      return @parameters[name] if @parameters.key?(name)

      attribute = self.class.attrclass(name) or raise Puppet::Error, "#{type} has no attribute named '#{name}'"
      return if attribute.required_features && provider && !provider.class.supports_parameter?(attribute)

      @parameters[name] = attribute.new(resource: self)
    end

    # As in Puppet, a default of false is no default.
    def set_default(name)
      return if @parameters.key?(name) || !self.class.attrclass(name)&.method_defined?(:default)

      attribute = newattr(name) or return
      value = attribute.default
      value ? attribute.value = value : @parameters.delete(name)
    end

    def delete(name)
      @parameters.delete(name.to_sym)
    end

    def value(name)
      @parameters[name.to_sym]&.value
    end

    def should(name)
      property(name)&.should
    end

    def parameter(name)
      @parameters[name.to_sym]
    end

    def parameters
      @parameters.dup
    end

    def eachparameter(&block)
      parameters.each_value(&block)
    end

    def property(name)
      attribute = @parameters[name.to_sym]
      attribute if attribute.is_a?(Puppet::Property)
    end

    def propertydefined?(name)
      @parameters.key?(name.to_sym)
    end

    def properties
      self.class.properties.filter_map { |declared| @parameters[declared.name] }
    end

    def eachproperty(&block)
      properties.each(&block)
    end

    def to_hash
      @parameters.transform_values(&:value)
    end

    def provider=(choice)
      if choice.is_a?(Puppet::Provider)
        @provider = choice
        choice.resource = self
      else
        chosen = self.class.provider(choice)
        unless chosen
          raise ArgumentError,
                "#{type} has no provider '#{choice}', only #{self.class.providers.join(', ')}"
        end

        @provider = chosen.new(self)
      end
    end

    def suitable?
      return true unless self.class.providers?

      self.provider = self.class.defaultprovider.name if !provider && self.class.defaultprovider
      !provider.nil? && provider.class.suitable?
    end

    def retrieve
      state = Bunraku::Resources::State.new
      newattr(:ensure) if self.class.validproperty?(:ensure) && self.class.needs_ensure_retrieved
      properties.each { |property| state[property] = state[:ensure] == :absent ? :absent : property.retrieve }
      state
    end

    def retrieve_resource
      Bunraku::Resources::State.of(retrieve || {})
    end

    def currentpropvalues
      state = retrieve_resource
      properties.to_h { |property| [property, state[property]] }
    end

    def insync?(current)
      state = Bunraku::Resources::State.of(current)
      return true if state[:ensure] == :absent && deleting?

      properties.all? { |property| property.safe_insync?(state[property]) }
    end

    def to_resource
      values = retrieve_resource.reject { |name, value| value.nil? || (value == :absent && name != :ensure) }
      self.class.parameters_to_include.each { |name| values[name] = self[name] unless self[name].nil? }
      values.each_with_object(Puppet::Resource.new(type.to_s, title)) { |(name, value), made| made[name] = value }
    end

    def flush
      provider.flush if provider.respond_to?(:flush)
    end

    def validate_resource
      validate if respond_to?(:validate)
    end

    # Hooks for types to override.
    def finish; end
    def pre_run_check; end

    def managed?
      properties.any? { |property| property.should && !property.class.unmanaged }
    end

    def deleting?
      should(:ensure) == :absent
    end

    def present?(current)
      current[:ensure] != :absent
    end

    def purging
      @purging = true
    end

    def purging?
      @purging == true
    end

    def noop?
      @noop.nil? ? Puppet[:noop] : @noop
    end

    def noop
      noop?
    end

    %i[isomorphic? self_refresh].each { |query| define_method(query) { self.class.public_send(query) } }
    alias self_refresh? self_refresh
    alias virtual? virtual
    alias exported? exported

    def type
      self.class.name
    end

    def name_var
      keys = self.class.key_attributes
      keys.size == 1 && keys.first
    end

    def name
      self[:name]
    end

    def title
      @title ||= name
    end

    def uniqueness_key
      self.class.key_attributes.sort.map { |key| self[key] }
    end

    def ref
      "#{type.capitalize}[#{title}]"
    end
    alias to_s ref
    alias inspect ref
    alias log_source ref

    def path
      "/#{ref}"
    end

    def <=>(other)
      ref <=> other.ref if other.is_a?(Puppet::Type)
    end

    def tags
      (@tags || []) | (catalog&.details_of(self)&.tags || [type.to_s])
    end

    def tag(*names)
      @tags = (@tags || []) | names.flatten.map { |name| name.to_s.downcase }
    end

    def tagged?(*names)
      !(tags & names.flatten.map { |name| name.to_s.downcase }).empty?
    end

    def file
      @file || catalog&.details_of(self)&.file
    end

    def line
      @line || catalog&.details_of(self)&.line
    end

    def log(message)
      send_log(self[:loglevel] || :notice, message)
    end

    protected

    def set_sensitive_parameters(names)
      @parameters.each do |name, attribute|
        next unless names.include?(name) || (attribute.respond_to?(:is_sensitive) && attribute.is_sensitive)

        attribute.sensitive = true
        Bunraku::Resources::Secrets.keep(attribute.value)
      end
    end

    private

    def attribute_named(name)
      name = name.to_sym
      return name_var || name if name == :name
      raise Puppet::Error, "#{type} has no attribute named '#{name}'" unless self.class.attrclass(name)

      name
    end
  end
end
