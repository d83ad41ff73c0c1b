# frozen_string_literal: true

module Puppet
  # The base of every provider: how the resources of one type are read and changed on one kind of machine.
  class Provider
    include Comparable
    include Puppet::Util
    include Puppet::Util::Errors
    include Bunraku::Resources::Voice

    Bunraku::Resources.parts self, ParsedFile: 'files/parsed_file', Package: 'core/package_provider'

    # Running programs, for provider classes and their instances alike.
    module Running
      def execute(...)
        Puppet::Util::Execution.execute(...)
      end

      def execpipe(...)
        Puppet::Util::Execution.execpipe(...)
      end
    end
    include Running

    class << self
      include Puppet::Util
      include Bunraku::Resources::Voice
      include Bunraku::Resources::Documented
      include Running

      attr_accessor :name, :resource_type
      attr_writer :source

      # A hook: it runs on each new provider class, before that class's own block.
      def initvars; end

      def source
        @source || name
      end

      def commands(programs)
        programs.each { |name, path| has_command(name, path) }
      end

      def optional_commands(programs)
        programs.each { |name, path| has_command(name, path) { is_optional } }
      end

      def has_command(name, path, &block)
        program = declared_commands[name.to_sym] = Bunraku::Resources::Command.new(path)
        program.instance_eval(&block) if block
        confine(exists: path, for_binary: true) unless program.optional?
        define_singleton_method(name) { |*arguments| program.execute(*arguments) }
        define_method(name) { |*arguments| self.class.send(name, *arguments) }
      end

      # The full path of a declared command, or nil while it is not installed.
      def command(name)
        owner = ancestors.find { |one| one.respond_to?(:declared_commands) && one.declared_commands.key?(name.to_sym) }
        raise Puppet::DevError, "The provider #{self.name} declares no command '#{name}'" unless owner

        Puppet::Util.which(owner.declared_commands[name.to_sym].path)
      end

      def declared_commands
        @declared_commands ||= {}
      end

      # Confines, like features and `defaultfor`, are not inherited.
      def confine_collection
        @confine_collection ||= Bunraku::Resources::Confines.new
      end

      def confine(tests)
        confine_collection.add(tests)
      end

      def suitable?
        confine_collection.unmet.nil?
      end

      def defaultfor(facts)
        (@defaults ||= []) << facts
      end

      def notdefaultfor(facts)
        (@notdefaults ||= []) << facts
      end

      def default?
        !default_match.nil?
      end

      def default_match
        first_matching(@defaults) unless first_matching(@notdefaults)
      end

      # The provider that names more facts wins; between equals, the one that is further derived.
      def specificity
        (default_match.to_h.size * 100) + ancestors.grep(Class).size
      end

      def supports_parameter?(attribute)
        attribute = resource_type.attrclass(attribute.to_sym) unless attribute.is_a?(Class)
        attribute.required_features.nil? || satisfies?(attribute.required_features)
      end

      def instances
        raise Puppet::DevError, "The #{resource_type&.name} provider #{name} cannot list what the machine has: " \
                                'it defines no self.instances'
      end

      def mk_resource_methods
        ((resource_type.validproperties | resource_type.parameters) - [:name]).each do |attribute|
          define_method(attribute) { @property_hash[attribute].nil? ? :absent : @property_hash[attribute] }
          define_method("#{attribute}=") { |value| @property_hash[attribute] = value }
        end
      end

      private

      def first_matching(conditions)
        conditions&.find do |facts|
          facts.all? do |fact, wanted|
            next [wanted].flatten.any? { |one| Puppet.features.send("#{one}?") } if fact == :feature

            Bunraku::Resources::Confines.fact_matches?(fact, wanted)
          end
        end
      end
    end

    attr_accessor :resource

    # Takes the resource to serve, or a hash of what was found on the machine.
    def initialize(subject = nil)
      @property_hash = subject.is_a?(Hash) ? subject : {}
      @resource = subject unless subject.is_a?(Hash)
    end

    def name
      @property_hash[:name] || resource&.name or raise Puppet::DevError, "This #{self.class.name} provider has no name"
    end

    def get(attribute)
      @property_hash[attribute.to_sym] || :absent
    end

    def set(values)
      values.each { |attribute, value| @property_hash[attribute.to_sym] = value }
    end

    def clear
      @resource = nil
    end

    def command(name)
      self.class.command(name)
    end

    def <=>(other)
      self.class.name <=> other.class.name if other.is_a?(Provider)
    end

    def log_source
      @resource ? @resource.ref : self.class.to_s
    end

    def to_s
      "#{@resource}(provider=#{self.class.name})"
    end
    alias inspect to_s
  end
end
