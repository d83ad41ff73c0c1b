# frozen_string_literal: true

# What Puppet's process has that a bare Ruby lacks.
module Bunraku
  # Methods that standard libraries add to core classes. Each loads its library when it is first called.
  module CoreExtensions
    def self.on_demand(owner, feature, *names)
      stubs = Module.new
      names.each do |name|
        next if owner.method_defined?(name)

        stubs.define_method(name) do |*args, &block|
          require feature
          stubs.instance_methods.each { |stub| stubs.remove_method(stub) }
          __send__(name, *args, &block)
        end
        stubs.send(:ruby2_keywords, name)
      end
      owner.include(stubs)
    end

    on_demand Object, 'json', :to_json
    on_demand Object, 'yaml', :to_yaml
    on_demand Object, 'pathname', :Pathname
    on_demand Object, 'uri', :URI
    on_demand Object, "#{SHIM}/puppet/pson.rb", :to_pson
    [Array, Hash, Range].each { |owner| on_demand owner, 'set', :to_set }
    on_demand Time, 'date', :to_date, :to_datetime
    on_demand Array, 'shellwords', :shelljoin
    on_demand String, 'shellwords', :shellescape, :shellsplit
    on_demand Time, 'time', :iso8601, :xmlschema, :httpdate, :rfc2822
    on_demand Time.singleton_class, 'time', :parse, :strptime, :iso8601
    on_demand Dir.singleton_class, 'tmpdir', :tmpdir, :mktmpdir
  end

  # `Gem` cannot be an autoload: Ruby's own libraries ask whether it is defined, and would all pay for loading it.
  module GemOnDemand
    def const_missing(name)
      name == :Gem && Requires.load_rubygems ? ::Gem : super
    end
  end
  Module.prepend(GemOnDemand)
end

# Ruby 3.2 dropped these, and released modules still call them.
[File, Dir].each { |owner| owner.singleton_class.alias_method(:exists?, :exist?) unless owner.respond_to?(:exists?) }
{ Fixnum: Integer, Bignum: Integer }.each { |name, type| Object.const_set(name, type) if RUBY_VERSION >= '3.2' }

# Puppet's translation hooks. Messages stay in English.
module Kernel
  private

  def _(text)
    text
  end
  alias N_ _

  def n_(singular, plural, count)
    count == 1 ? singular : plural
  end
end

# Ruby's own warnings about old modules are turned off, which would also silence what those modules mean to say.
Object.define_method(:warn) do |*messages, uplevel: nil, category: nil|
  $stderr.puts(messages) unless uplevel || category || messages.empty? # rubocop:disable Style/StderrPuts
end
Object.send(:private, :warn)
