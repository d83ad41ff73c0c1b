# frozen_string_literal: true

module Puppet
  module ResourceApi
    # The parameters and properties of a Resource API type. Each keeps its value whole, as its data type describes it.
    module Attributes
      # Makes a type with `custom_insync` and no property of its own ask its provider all the same.
      TRIGGER = :rsapi_custom_insync_trigger

      # Checks a value against the attribute's data type.
      module Typed
        attr_reader :rs_value

        def value=(value)
          definition = @resource.class.type_definition
          options = definition.attributes[name]
          raise Puppet::ResourceError, 'it is read-only' if options && options[:behaviour] == :read_only

          value = value.to_s if name == :ensure && value.is_a?(Symbol)
          Pops::Types::TypeAsserter.assert_instance_of('it', definition.data_type(name), value) if options
          @rs_value = value
        end
        alias should= value=

        def value
          name == :ensure ? @rs_value&.to_sym : @rs_value
        end
      end

      # An attribute that only the provider's `set` uses.
      class Setting < Puppet::Parameter
        include Typed
      end

      # An attribute that is compared with what `get` returns. The change itself is made when the resource is flushed.
      class Compared < Puppet::Property
        include Typed

        # A wanted value of false would mean that the property is not managed.
        def should
          value == false ? 'false' : value
        end

        def safe_insync?(current)
          rs_value.nil? || insync?(current)
        end

        def insync?(current)
          verdict, @message = @resource.provider_verdict(name)
          return current == value if verdict.nil?
          return verdict if [true, false].include?(verdict)

          raise Puppet::DevError, "insync? answered #{verdict.inspect} for #{name}, and not true, false or nil"
        end

        def sync; end

        def change_to_s(current, wanted)
          return @message if @message
          return 'the provider found it out of date' if name == TRIGGER
          return current == :absent ? 'created' : 'removed' if name == :ensure && [current, wanted].include?(:absent)

          "#{name} changed #{is_to_s(current)} to #{should_to_s(wanted)}"
        end

        def is_to_s(current)
          Bunraku::Resources::Display.nested(current)
        end

        def should_to_s(_wanted)
          is_to_s(value)
        end
      end

      class << self
        def declare(type, definition)
          definition.attributes.each do |name, options|
            if %i[namevar parameter].include?(options[:behaviour])
              type.newparam(name, parent: Setting, namevar: options[:behaviour] == :namevar)
            else
              type.newproperty(name, parent: Compared) { sensitive true if options[:sensitive] }
            end.desc(options[:desc])
          end
          type.newproperty(TRIGGER, parent: Compared) if triggered?(definition)
        end

        def triggered?(definition)
          definition.feature?(:custom_insync) && definition.insyncable_attributes.empty?
        end
      end
    end
  end
end
