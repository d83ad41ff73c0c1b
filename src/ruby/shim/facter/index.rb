# frozen_string_literal: true

# The API that custom facts are written against, and through which other module code reads facts.
module Facter
  VERSION = FACTERVERSION = '4.3.0'

  # The parts of Facter that modules name.
  module Core
    autoload :Execution, "#{__dir__}/execution.rb"
    autoload :Aggregate, "#{__dir__}/aggregate.rb"
  end

  # Modules add helpers of their own here.
  module Util
    autoload :Fact, "#{__dir__}/fact.rb"
    autoload :Resolution, "#{__dir__}/resolution.rb"
  end

  class << self
    def collection
      @collection ||= Collection.new
    end

    def add(name, options = {}, &block)
      collection.define(name).tap { |fact| fact.add(options, &block) }
    end

    def define_fact(name, _options = {}, &block)
      collection.define(name).tap { |fact| fact.instance_eval(&block) if block }
    end

    # A name with dots digs into a structured fact, unless a fact has that very name.
    def value(query)
      whole = collection.value(query.to_s.downcase)
      name, *path = query.to_s.split('.')
      return whole unless whole.nil? && !path.empty?

      path.reduce(collection.value(name.downcase)) do |found, key|
        case found
        when Hash then found.fetch(key) { found[key.to_sym] }
        when Array then found[key.to_i] if key.match?(/\A\d+\z/)
        end
      end
    end

    def fact(name)
      collection.defined(name) || (Util::Fact.new(name) unless value(name).nil?)
    end
    alias [] fact

    def list
      collection.names
    end

    def to_hash
      list.to_h { |name| [name, value(name)] }.compact
    end

    def each(&block)
      to_hash.each(&block)
    end

    def flush
      collection.flush
    end
    alias clear flush

    def version
      VERSION
    end

    # Every fact is loaded before any is read, so there is nothing left for these to do.
    %i[loadfacts load_external reset search search_external].each { |name| define_method(name) { |*| nil } }

    def debugging?
      false
    end

    def debug(message)
      Puppet.send_log(:debug, message, 'Facter')
    end
    alias debugonce debug

    def warn(message)
      Puppet.send_log(:warning, message, 'Facter')
    end

    def warnonce(message)
      warn(message) unless (@warned ||= {})[message]
      @warned[message] = true
    end

    def log_exception(error, message = nil)
      text, _code, file, line = Bunraku::Faults.describe(error)
      message = text if message.nil? || message == :default
      Bunraku::Bridge.notify('warn', 'fact-failed', message.to_s, file, line)
    end
  end
end

require_relative 'collection'
