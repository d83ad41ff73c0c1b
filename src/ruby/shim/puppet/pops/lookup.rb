# frozen_string_literal: true

module Puppet
  module Pops
    # Hiera, as Ruby code sees it.
    module Lookup
      Invocation = Struct.new(:scope, :override_values, :default_values, :explainer)

      def self.lookup(name, type, default, has_default, merge, invocation) # rubocop:disable Metrics/ParameterLists
        options = { 'value_type' => type, 'merge' => merge, 'override' => invocation.override_values,
                    'default_values_hash' => invocation.default_values }.compact
        options['default_value'] = default if has_default
        invocation.scope.call_function('lookup', [name, options])
      end

      # What a Hiera backend is handed. Its cache stays here, since it may hold any Ruby object, such as a connection.
      class Context
        def initialize(number)
          @number = number
          @cache = {}
          @files = {}
        end

        def cache(key, value)
          @cache[key] = value
        end

        def cache_all(hash)
          @cache.merge!(hash)
          nil
        end

        def cache_has_key(key)
          @cache.key?(key)
        end

        def cached_value(key)
          @cache[key]
        end

        def cached_entries(&block)
          block ? @cache.each_pair(&block) : @cache.each_pair
        end

        def cached_file_data(path)
          @files.fetch(path) do
            text = File.read(path, encoding: 'bom|utf-8')
            @files[path] = block_given? ? yield(text) : text
          end
        end

        %w[not_found interpolate explain environment_name module_name].each do |name|
          define_method(name) do |*args, &block|
            Functions::Blocks.lend(block) { |lent| Bunraku::Bridge.call('value.call', self, name, args, lent) }
          end
        end

        def to_wire
          [:Held, @number]
        end
      end
    end
  end
end
