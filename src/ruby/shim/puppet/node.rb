# frozen_string_literal: true

module Puppet
  # The node that is being compiled for.
  class Node
    Facts = Struct.new(:name, :values) # rubocop:disable Lint/StructNewOverride -- the name is the API's

    TrustedInformation = Struct.new(:authenticated, :certname, :extensions, :hostname, :domain, :external) do
      def self.from(hash)
        new(*members.map { |member| hash[member.to_s] })
      end
    end

    # The environment whose modules are loaded.
    class Environment
      attr_reader :name

      def self.current
        new(Puppet[:environment])
      end

      # Code sees no environment but its own.
      def self.get(name)
        current if name.to_s == Puppet[:environment]
      end
      singleton_class.alias_method :get!, :get

      def initialize(name)
        @name = name.to_sym
      end

      def module(name)
        Module.find(name)
      end

      def modules
        Bunraku::Bridge.call('module.names').map { |name| Module.find(name) }
      end

      def modulepath
        modules.map { |each| File.dirname(each.path) }.uniq
      end
      alias full_modulepath modulepath

      def each_plugin_directory(&block)
        Bunraku::Requires.lib_dirs.each(&block)
      end

      def known_resource_types
        Parser::Definitions
      end

      def to_s
        @name.to_s
      end

      def to_sym
        @name
      end
    end

    attr_reader :name

    def initialize(name, top_scope)
      @name = name
      @top_scope = top_scope
    end

    def environment
      Environment.current
    end

    def facts
      Facts.new(name, @top_scope['facts'])
    end

    def parameters
      @top_scope.to_hash
    end

    def trusted_data
      @top_scope['trusted']
    end
  end
end
