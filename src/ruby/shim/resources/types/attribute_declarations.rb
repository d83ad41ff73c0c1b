# frozen_string_literal: true

module Bunraku
  module Resources
    # The class methods with which a type declares its attributes, and those that tell of them.
    module AttributeDeclarations
      def newparam(name, options = {}, &block)
        declare_attribute(name.to_sym, "Parameter#{name.capitalize}", Puppet::Parameter, options, block).tap do |made|
          parameter_classes[made.name] = made
          made.isnamevar if options[:namevar]
        end
      end

      def newproperty(name, options = {}, &block)
        raise Puppet::DevError, "The type #{self.name} already has a property named #{name}" if validproperty?(name)

        declare_attribute(name.to_sym, name.capitalize, Puppet::Property, options, block).tap do |made|
          property_classes[made.name] = made
          made.define_method(:retrieve) { provider.send(options[:retrieve]) } if options[:retrieve]
          made.name == :ensure ? properties.unshift(made) : properties.push(made)
        end
      end

      def ensurable(&block)
        newproperty(:ensure, parent: Puppet::Property::Ensure, &(block || proc { defaultvalues }))
      end

      def ensurable?
        %i[exists? create destroy].all? { |action| public_method_defined?(action) }
      end

      # The property classes, in the order in which they are checked.
      def properties
        @properties ||= []
      end

      def validproperties
        property_classes.keys
      end

      def parameters
        parameter_classes.keys | (providers? ? [:provider] : [])
      end

      def metaparams
        Metaparameters::NAMES.dup
      end

      def eachmetaparam(&block)
        metaparams.each(&block)
      end

      def metaparam?(name)
        Metaparameters::CLASSES.key?(name.to_sym)
      end

      def metaparamclass(name)
        Metaparameters::CLASSES[name.to_sym]
      end

      def propertybyname(name)
        property_classes[name]
      end

      def paramclass(name)
        parameter_classes[name] || (provider_parameter if name == :provider && providers?)
      end

      def attrclass(name)
        property_classes[name] || paramclass(name) || Metaparameters::CLASSES[name]
      end

      def attrtype(name)
        return :property if property_classes.key?(name)
        return :param if paramclass(name)

        :meta if metaparam?(name)
      end

      def validproperty?(name)
        property_classes[name.to_sym] || false
      end

      def validparameter?(name)
        !paramclass(name).nil? || metaparam?(name)
      end

      def validattr?(name)
        name.to_sym == :name || !attrclass(name.to_sym).nil?
      end
      alias valid_parameter? validattr?

      # Every attribute, in the order in which values and then defaults are set.
      def allattrs
        @allattrs ||= key_attributes | (parameters & [:provider]) | properties.map(&:name) | parameters | metaparams
      end

      def defaulted_attributes
        @defaulted_attributes ||= (allattrs - [:provider]).select { |name| attrclass(name).method_defined?(:default) }
      end

      def key_attribute_parameters
        parameter_classes.values.select { |parameter| parameter.isnamevar? || parameter.name == :name }
      end

      def key_attributes
        @key_attributes ||= key_attribute_parameters.map(&:name)
      end

      def title_patterns
        if key_attributes.size > 1
          raise Puppet::DevError, "The type #{name} has several namevars (#{key_attributes.join(', ')}), " \
                                  'so it must define title_patterns'
        end

        key_attributes.map { |key| [/(.*)/m, [[key]]] }
      end

      def parameters_to_include
        []
      end

      private

      def parameter_classes
        @parameter_classes ||= {}
      end

      def property_classes
        @property_classes ||= {}
      end

      def declare_attribute(name, constant, base, options, block)
        attribute = Class.new(options[:parent] || base)
        attribute.name = name
        Resources.name_class(self, constant, attribute)
        attribute.include(*options[:include]) if options[:include]
        attribute.initvars
        options.merge(options[:attributes] || {}).each do |option, value|
          attribute.public_send("#{option}=", value) if attribute.respond_to?("#{option}=")
        end
        attribute.class_eval(&block) if block
        define_method("#{name}?") { true if [true, :true].include?(self[name]) } if options[:boolean] # rubocop:disable Lint/BooleanSymbol
        @allattrs = @key_attributes = @defaulted_attributes = nil
        attribute
      end
    end
  end
end
