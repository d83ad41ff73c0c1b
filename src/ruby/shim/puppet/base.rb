# frozen_string_literal: true

require_relative 'errors'

# The root of the API that modules are written against.
module Puppet
  # The release whose behaviour we follow. Modules compare it to choose between code paths.
  PUPPETVERSION = '7.23.0'
  LOG_LEVELS = %i[debug info notice warning err alert emerg crit].freeze

  {
    FileSystem: 'file_system', Functions: 'functions', Module: 'module', Node: 'node', Parser: 'parser', Pops: 'pops',
    Resource: 'resource', Settings: 'settings'
  }.each { |name, file| autoload name, "#{__dir__}/#{file}.rb" }

  class << self
    def configure(values)
      @configured = values
      @settings = @said = nil
    end

    def version
      PUPPETVERSION
    end

    def settings
      @settings ||= Settings.new(@configured)
    end

    def [](name)
      settings[name]
    end

    def []=(name, value)
      settings[name] = value
    end

    def features
      @features ||= Util::Feature.new('puppet/feature')
    end

    def run_mode
      Settings::RunMode.new(self[:name])
    end

    # The services that Puppet lends to modules. Its HTTP client is not among ours.
    def runtime
      Hash.new { |_, name| name == :facter ? Facter : raise(Error, "Puppet.runtime[:#{name}] is not supported") }
    end

    # What `Puppet.lookup` finds. A value may be a Proc, which is called on each lookup.
    def context
      @context ||= { current_environment: -> { Node::Environment.current }, environments: -> { Node::Environment } }
    end

    def lookup(key)
      value = context.fetch(key) { return block_given? ? yield : raise(Error, "Unable to lookup '#{key}'") }
      value.is_a?(Proc) ? value.call : value
    end

    def override(bindings, _description = nil)
      outer = context
      @context = outer.merge(bindings)
      yield
    ensure
      @context = outer
    end

    def send_log(level, message, source = nil)
      Bunraku::Bridge.notify('log', level, message.to_s.dup.force_encoding('UTF-8').scrub, source)
    end

    LOG_LEVELS.each do |level|
      define_method(level) do |message = nil, &block|
        send_log(level, Array(block ? block.call : message).join(' '))
      end
    end

    def deprecation_warning(message, key = nil)
      warn_once('deprecations', key || message, message)
    end

    def warn_once(kind, key, message, *_place)
      return if self[:disable_warnings].to_s.include?(kind.to_s) || (@said ||= {}).key?(key)

      @said[key] = true
      warning(message)
    end

    def log_exception(exception, message = :default, _options = {})
      err(message == :default ? exception.message : message)
    end
  end
end

# The namespace of modules' own helpers.
module PuppetX; end

autoload :Facter, "#{Bunraku::SHIM}/facter/index.rb"
autoload :SemanticPuppet, "#{__dir__}/semantic_puppet.rb"
autoload :PSON, "#{__dir__}/pson.rb"

require_relative 'util'
require_relative '../resources/index' if File.exist?("#{Bunraku::SHIM}/resources/index.rb")
