# frozen_string_literal: true

module Bunraku
  module Resources
    # The class methods with which a type names what only some of its providers can do.
    module Features
      Feature = Struct.new(:name, :docs, :needed_methods)

      # What providers, as classes and as instances, answer about features.
      module Queries
        def has_features(*names)
          declared_features.concat(names.flatten.map(&:to_sym))
        end
        alias has_feature has_features

        def declared_feature?(name)
          declared_features.include?(name)
        end

        # Gives a feature only where these confines hold.
        def confine_feature(name, tests)
          (feature_confines[name] ||= Confines.new).add(tests)
        end

        def feature?(name)
          provider_class.resource_type.provider_feature(name.to_sym) ? !!public_send("#{name}?") : false
        end

        def features
          provider_class.resource_type.features.select { |name| feature?(name) }.sort
        end

        def satisfies?(*names)
          names.flatten.all? { |name| feature?(name) }
        end

        def declared_features
          is_a?(Class) ? (@declared_features ||= []) : self.class.declared_features
        end

        def feature_confines
          is_a?(Class) ? (@feature_confines ||= {}) : self.class.feature_confines
        end

        private

        def provider_class
          is_a?(Class) ? self : self.class
        end
      end

      def feature(name, docs, options = {})
        name = name.to_sym
        needed = options[:methods]
        feature_table[name] = Feature.new(name, docs, needed)
        feature_module.define_method("#{name}?") do
          next false if feature_confines[name]&.unmet

          declared_feature?(name) || (!needed.nil? && needed.all? { |one| provider_class.public_method_defined?(one) })
        end
      end

      def features
        feature_table.keys
      end

      def provider_feature(name)
        feature_table[name]
      end

      def feature_module
        @feature_module ||= Module.new.include(Queries)
      end

      private

      def feature_table
        @feature_table ||= {}
      end
    end
  end
end
