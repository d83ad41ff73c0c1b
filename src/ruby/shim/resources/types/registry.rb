# frozen_string_literal: true

module Bunraku
  module Resources
    # The class methods of `Puppet::Type` that define and find types.
    module Registry
      TYPES = {} # rubocop:disable Style/MutableConstant

      def newtype(name, options = {}, &block)
        name = name.to_s.downcase.to_sym
        type = Class.new(options[:parent] || Puppet::Type)
        type.name = name
        type.self_refresh = options[:self_refresh]
        Resources.name_class(Puppet::Type, name.capitalize, type)
        TYPES[name] = type
        unless respond_to?("new#{name}")
          Puppet::Type.define_singleton_method("new#{name}") do |*given|
            type.new(*given)
          end
        end
        type.class_eval(&block) if block
        type.ensurable if type.ensurable? && !type.validproperty?(:ensure)
        type
      rescue StandardError, ScriptError
        TYPES.delete(name)
        raise
      end

      # Modules call this once for each resource of the catalog, so a loaded type costs one look-up.
      def type(name)
        TYPES[name] || Registry.load(name.to_s.downcase.to_sym)
      end

      def rmtype(name)
        TYPES.delete(name.to_sym)
      end

      def eachtype(&block)
        TYPES.values.each(&block) # -- the block may load more types
      end

      def self.known?(name)
        TYPES.key?(name) || CoreTypes::KEYS.key?(name) || !Requires.module_file("puppet/type/#{name}").nil?
      end

      def self.load(name)
        return TYPES[name] if TYPES.key?(name)
        return CoreTypes.load(name) if CoreTypes::KEYS.key?(name)

        file = Requires.module_file("puppet/type/#{name}") if name.match?(/\A\w+\z/)
        require file if file
        TYPES[name]
      end

      # Types and providers load on demand, so the constants that name them must too.
      def const_missing(constant)
        equal?(Puppet::Type) ? type(constant) : providers
        const_defined?(constant, false) ? const_get(constant, false) : super
      end
    end
  end
end
