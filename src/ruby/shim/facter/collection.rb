# frozen_string_literal: true

module Facter
  # The facts that Ruby code has defined. The other side knows those of the files that it had loaded, and weighs them
  # against core and external facts, so every value is asked of it first.
  class Collection
    def initialize
      @facts = {}
      @pending = []
    end

    def define(name)
      @facts[name.to_s.downcase] ||= Util::Fact.new(name)
    end

    def defined(name)
      @facts[name.to_s.downcase]
    end

    # Returns the names of the facts.
    def load(files)
      @facts = {}
      @pending = files.dup
      load_file(@pending.shift) until @pending.empty?
      @facts.keys
    end

    # A file may read a fact while it loads, and so before the file that defines that fact has had its turn.
    def resolve(name, lightest)
      @pending.select { |file| File.basename(file, '.rb') == name }.each { |file| load_file(@pending.delete(file)) }
      load_file(@pending.shift) until @pending.empty? || @facts.key?(name) || lightest
      @facts[name]&.resolve(lightest)
    end

    def value(name)
      fact = @facts[name]
      return fact.resolve(nil) if fact&.flushed?

      shared = Bunraku::Bridge.call('facts.value', name)
      shared.nil? && fact && !fact.resolving? ? fact.resolve(nil) : shared
    end

    def names
      Bunraku::Bridge.call('facts.names') | @facts.keys
    end

    def flush
      @facts.each_value(&:flush)
    end

    private

    def load_file(file)
      Kernel.load(file) if file
    rescue StandardError, ScriptError, SystemExit, SystemStackError => e
      Facter.log_exception(e, "This file of custom facts did not load: #{Bunraku::Faults.describe(e).first}")
    end
  end
end
