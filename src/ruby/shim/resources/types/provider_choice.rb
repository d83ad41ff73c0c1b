# frozen_string_literal: true

module Bunraku
  module Resources
    # The class methods with which a type gains providers and picks one. Provider files load on first need.
    module ProviderChoice
      attr_writer :defaultprovider

      def provide(name, options = {}, &block)
        name = name.to_sym
        provider = Class.new(parent_provider(options[:parent], name))
        Resources.name_class(self, "Provider#{name.capitalize}", provider)
        provider.name = name
        provider.resource_type = self
        provider.include(feature_module).extend(feature_module)
        provider.initvars
        options.each { |option, value| provider.public_send("#{option}=", value) if provider.respond_to?("#{option}=") }
        provider.class_eval(&block) if block
        @allattrs = nil
        provider_hash[name] = provider
      end

      def unprovide(name)
        @defaultprovider = nil if @defaultprovider&.name == name
        provider_hash.delete(name)
      end

      # Gives the type its `provider` parameter ahead of any provider, so that the type can alter it.
      def providify
        parameter_classes[:provider] ||= provider_parameter
      end

      def provider_hash
        @provider_hash ||= {}
      end

      def provider(name)
        name = name.to_sym
        provider_hash[name] || begin
          file = provider_files[name]
          require file if file
          provider_hash[name] || (provider_hash[name] if !file && providers)
        end
      end

      def validprovider?(name)
        !provider(name).nil?
      end

      def providers
        load_providers unless @provider_faults
        provider_hash.keys
      end

      def providers?
        !provider_hash.empty? || !provider_files.empty?
      end

      # The files that could not be loaded, each with its error.
      def provider_faults
        providers
        @provider_faults
      end

      def suitableprovider
        providers.map { |name| provider_hash[name] }.select { |provider| provider.name != :fake && provider.suitable? }
      end

      # Nil while no provider is suitable; asked again then, since an earlier resource may install what one needs.
      def defaultprovider
        @defaultprovider ||= begin
          suitable = suitableprovider
          preferred = suitable.select(&:default?)
          best = (preferred.empty? ? suitable : preferred).group_by(&:specificity).max_by(&:first)&.last || []
          if best.size > 1
            Puppet.warning("Several providers of #{name} fit equally well (#{best.map(&:name).join(', ')}); " \
                           "using #{best.first.name}")
          end
          best.first
        end
      end

      # What the machine has of this type. Providers that share a `source` list the same things, so one speaks for all.
      def instances
        raise Puppet::DevError, "The type #{name} has no provider that could list its resources" unless providers?

        listed = [defaultprovider, *suitableprovider].compact.uniq(&:source).flat_map(&:instances)
        listed.uniq { |found| found.respond_to?(:title) ? found.title : found.name }.map do |found|
          title = found.respond_to?(:title) ? found.title : found.name
          new(name: found.name, provider: found, title: title).tap do |resource|
            properties.each { |property| resource.newattr(property.name) }
          end
        end
      end

      private

      def provider_files
        @provider_files ||= Resources.plugin_files("puppet/provider/#{name}")
      end

      # One provider that cannot load here, such as one for Windows, need not take the others with it.
      def load_providers
        @provider_faults = {}
        provider_files.each_value do |file|
          require file
        rescue StandardError, ScriptError => e
          @provider_faults[file] = e
          Puppet.warning("Could not load the provider #{file}: #{e.message.lines.first&.chomp}")
        end
      end

      def parent_provider(parent, child)
        return parent || Puppet::Provider if parent.nil? || parent.is_a?(Class)

        provider(parent) or raise Puppet::DevError, "The #{name} provider #{child} has an unknown parent, #{parent}"
      end

      def provider_parameter
        @provider_parameter ||= Class.new(Puppet::Parameter) do
          self.name = :provider
          defaultto { @resource.class.defaultprovider&.name }
          munge do |choice|
            @resource.provider = choice.is_a?(Array) ? choice.first : choice
            @resource.provider.class.name
          end
        end
      end
    end
  end
end
