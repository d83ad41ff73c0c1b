# frozen_string_literal: true

require_relative 'backend'

# What a backend written for Hiera 3 finds around it.
class Hiera
  VERSION = '3.10.0'

  class Error < StandardError; end
  class InvalidConfigurationError < Error; end

  Bunraku::Requires.provide 'hiera', 'hiera/backend', 'hiera/config', 'hiera/filecache', 'hiera/scope', 'hiera/util',
                            'hiera/error', 'hiera/version'

  # hiera.yaml, with symbols for the keys of its first two levels.
  module Config
    class << self
      attr_accessor :settings

      def [](key)
        settings[key]
      end

      def include?(key)
        settings.key?(key)
      end
    end
  end

  # The variables of the code that asks.
  class Scope
    attr_reader :real, :context

    def initialize(real, context, calling_class)
      @real = real
      @context = context
      @calling = { 'calling_class' => calling_class, 'calling_class_path' => calling_class&.gsub('::', '/') }
    end

    def [](name)
      @calling.fetch(name) do
        name = 'module_name' if name == 'calling_module'
        real[name] if real.exist?(name)
      end
    end

    def include?(name)
      @calling.key?(name) || name == 'calling_module' || real.exist?(name)
    end
    alias exist? include?

    def catalog
      real.catalog
    end

    def resource
      real.resource
    end

    def compiler
      real.compiler
    end
  end

  # Files, each read and parsed once in a compile.
  class Filecache
    def initialize
      @parsed = {}
    end

    def read_file(path, type = Object)
      @parsed.fetch(path) do
        text = File.read(path, encoding: 'bom|utf-8')
        data = block_given? ? yield(text) : text
        raise TypeError, "#{path} holds #{data.class}, not #{type}" unless data.is_a?(type)

        @parsed[path] = data
      end
    end

    def read(path, type = Object, default = nil, &block)
      read_file(path, type, &block)
    rescue TypeError => e
      Hiera.debug(e.message)
      default
    end
  end

  class << self
    def version
      VERSION
    end

    def debug(message)
      Puppet.debug("hiera(): #{message}")
    end

    def warn(message)
      Puppet.notice("hiera(): #{message}")
    end

    def ask(key, request, scope)
      outer = Config.settings
      Config.settings = request['config'].to_h { |name, own| [name.to_sym, own.is_a?(Hash) ? symbolic(own) : own] }
      backend = backend_named(request['name']) or return false
      answer(backend, [key, scope, request['on_top'], resolution(request['resolution'])])
    ensure
      Config.settings = outer
    end

    private

    def symbolic(hash)
      hash.transform_keys { |key| key.to_s.to_sym }
    end

    def resolution(given)
      given.is_a?(Hash) ? symbolic(given).merge(behavior: given['behavior'].to_sym) : given&.to_sym
    end

    # A backend of Hiera 1 takes four arguments and gives nil for no value. Later ones throw.
    def answer(backend, args)
      first_generation = backend.method(:lookup).arity == 4
      catch(:no_such_key) do
        value = first_generation ? backend.lookup(*args) : backend.lookup(*args, {})
        [Backend.resolve_answer(value, args.last)] unless first_generation && value.nil?
      end
    end

    def backend_named(name)
      backends = (Bunraku::Session.memo[:hiera_backends] ||= {})
      backends.fetch(name) do
        feature = "hiera/backend/#{name}_backend"
        file = Bunraku::Requires.module_file(feature) || Gem.find_latest_files("#{feature}.rb").first
        require file if file
        backends[name] = file && Backend.const_get("#{name.capitalize}_backend").new
      end
    end
  end
end
