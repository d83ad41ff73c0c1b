# frozen_string_literal: true

module Puppet
  module ResourceApi
    # How a resource of a Resource API type is read and changed: through its provider's `get` and `set`.
    module Behaviour
      # A Resource API type has one provider object, which is not a `Puppet::Provider`.
      module ClassMethods
        attr_accessor :type_definition

        def providers?
          false
        end

        def providers
          []
        end

        def key_attributes
          type_definition.namevars
        end

        def defaulted_attributes
          type_definition.attributes.reject { |_, options| options[:default].nil? }.keys | super
        end

        def title_patterns
          type_definition.title_patterns
        end

        def context
          BaseContext.new(type_definition)
        end

        def my_provider
          @my_provider ||= begin
            file = Bunraku::Requires.module_file("puppet/provider/#{name}/#{name}")
            require file if file
            home = Provider.const_get(type_definition.class_name, false)
            unless home.const_defined?(type_definition.class_name, false)
              raise Puppet::DevError,
                    "puppet/provider/#{name}/#{name}.rb must define #{home}::#{type_definition.class_name}"
            end

            home.const_get(type_definition.class_name, false).new
          end
        end

        def instances
          read(nil).map do |found|
            new(found.slice(*key_attributes).merge(title: found[:title] || found[key_attributes.first]))
              .tap { |resource| resource.found = found }
          end
        end

        def read(names)
          found = if type_definition.feature?(:simple_get_filter)
                    my_provider.get(context,
                                    names)
                  else
                    my_provider.get(context)
                  end
          found.to_a
        end
      end

      # For a type with the feature `custom_generate`.
      module Generating
        def generate
          self.class.my_provider.generate(self.class.context, identity, current, wanted)
        end
      end

      attr_writer :found

      def initialize(given)
        values = given.dup
        # These attributes say in their data types whether they take a secret.
        secrets = given.respond_to?(:sensitive_parameters) ? given.sensitive_parameters.to_a : []
        secrets.each { |name| values[name] = Pops::Types::PSensitiveType::Sensitive.new(given[name]) }
        super(values)
        canonicalize if definition.feature?(:canonicalize)
        self[Attributes::TRIGGER] = true if Attributes.triggered?(definition)
      end

      # Here false is a default like any other. Each resource gets a copy, which its provider may change.
      def set_default(name)
        default = definition.attributes.dig(name, :default)
        default.nil? ? super : self[name] = Marshal.load(Marshal.dump(default))
      end

      # With several namevars, no one of them is the name.
      def name
        name_var ? super : title
      end

      def retrieve
        missing = deleting? || @found ? [] : definition.mandatory - wanted.keys
        raise Puppet::ResourceError, "It needs a value for #{missing.join(', ')}" unless missing.empty?

        @current = nil
        state = Bunraku::Resources::State.of(current.slice(*self.class.validproperties))
        state[:ensure] = state[:ensure]&.to_sym if definition.ensurable?
        state
      end

      def flush
        warn_of_fixed_attributes
        context = self.class.context
        changes = { identity => { is: current, should: wanted } }
        provider = self.class.my_provider
        if definition.feature?(:supports_noop)
          provider.set(context, changes,
                       noop: false)
        else
          provider.set(context, changes)
        end
        raise Puppet::Error, context.failures.join('; ') if context.failed?
      end

      # What a provider with `custom_insync` says of a property: true or false and perhaps a message, or nil.
      def provider_verdict(property)
        return unless definition.feature?(:custom_insync)

        self.class.my_provider.insync?(self.class.context, identity, property, current, wanted)
      end

      private

      def definition
        self.class.type_definition
      end

      def wanted
        given = @parameters.select { |name, _| definition.attributes.key?(name) }
        given.transform_values(&:rs_value).compact
      end

      def identity
        name_var ? self[name_var] : wanted.slice(*definition.namevars)
      end

      def current
        @current ||= @found || begin
          keys = wanted.slice(*definition.namevars)
          self.class.read([identity]).find { |found| keys.all? { |key, value| found[key] == value } } ||
            { title: title }.merge(definition.ensurable? ? { ensure: :absent } : {})
        end
      end

      def canonicalize
        canonical = self.class.my_provider.canonicalize(self.class.context, [wanted]).first
        (wanted.keys - canonical.keys).each { |name| delete(name) }
        canonical.compact.each { |name, value| self[name] = value if definition.attributes.key?(name) }
      end

      def warn_of_fixed_attributes
        return if current[:ensure].to_s == 'absent'

        definition.with_behaviour(:init_only).each do |name|
          next if [nil, current[name]].include?(wanted[name])

          message = "#{name} can be set only when the resource is created"
          raise Puppet::ResourceError, message if Puppet[:strict] == :error

          warning(message) unless Puppet[:strict] == :off
        end
      end
    end
  end
end
