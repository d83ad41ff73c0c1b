# frozen_string_literal: true

module Bunraku
  module Resources
    # The resources of one run that are managed in Ruby. Its public methods are what the engine asks of them.
    class Run
      # An error as a message, a code, a file and a line, with no secret in it.
      def self.fault(error)
        message, code, file, line = Faults.describe(error)
        [Secrets.scrub(message), code, file, line]
      end

      def self.summary(error)
        message, _, file, line = fault(error)
        file ? "#{message} (#{file}:#{line})" : message
      end

      attr_reader :catalog

      def initialize
        @catalog = Catalog.new
        @relations = Relations.new
        @managed = {}
        @written = {}
        @offered = {}
        @incomplete = {}
        @prefetched = {}
        @used_providers = {}
      end

      # Validates resources, given as titles and parameters. Each result is a list of faults, or one of traits.
      def prepare(type_name, declarations)
        type = Puppet::Type.type(type_name) or raise Puppet::Error, "No module defines the type #{type_name}"
        @suitable = Hash.new { |known, provider| known[provider] = provider.suitable? }
        traits = type_traits(type)
        declarations.map do |title, parameters, incomplete|
          resource = admit(type, title, parameters.transform_keys(&:to_sym), incomplete)
          [nil, traits + resource_traits(resource)]
        rescue InvalidResource => e
          [e.faults.map { |attribute, error| [attribute, Run.fault(error)] }]
        rescue StandardError, ScriptError => e
          [[[nil, Run.fault(e)]]]
        end
      end

      # For each resource, its automatic relationships, or the fault of those or of its `pre_run_check`.
      def relations(references)
        references.map do |reference|
          resource = @managed.fetch(reference)
          catalog.misled = false
          resource.pre_run_check
          found = @relations.of(resource, @written[reference])
          # It must not go to its turn with what it has remembered of that.
          admit(resource.class, resource.title, @written[reference], incomplete?(resource)) if catalog.misled
          [nil, found]
        rescue StandardError, ScriptError => e
          [Run.fault(e)]
        end
      end

      def generate(reference)
        offspring(@managed.fetch(reference), :generate)
      end

      def unsuitable(reference)
        resource = @managed.fetch(reference)
        return if resource.suitable?

        type = resource.class
        candidates = resource.provider ? [resource.provider.class] : type.provider_hash.values
        reasons = candidates.map { |one| "#{one.name}: #{one.confine_collection.unmet || 'it declined'}" }
        reasons += type.provider_faults.keys.map { |file| "#{file} could not be loaded" } unless resource.provider
        "No provider of #{type.name} can be used here (#{reasons.join('; ')})"
      end

      def expand(reference, noop)
        offspring(begin_turn(reference, noop), :eval_generate)
      end

      def plan(reference, noop)
        @turn = Convergence.new(begin_turn(reference, noop))
        @turn.next_difference
      end

      def next_difference
        @turn.next_difference
      end

      def sync(property)
        @turn.sync(property.to_sym)
      end

      # True if the resource went on to refresh itself, as a mount does when its options change.
      def flush(reference)
        resource = @managed.fetch(reference)
        resource.flush
        return false unless resource.self_refresh? && resource.respond_to?(:refresh) && !resource.deleting?

        resource.refresh
        true
      end

      def refresh(reference)
        @managed.fetch(reference).refresh
        nil
      end

      # What the machine has for one resource. Of a provider that can list, the listed one knows the most.
      def current(reference)
        resource = @managed.fetch(reference)
        readings(Inspection.counterpart(resource))
      end

      # A purge reads no properties: a provider might keep what it read, and later write that back.
      def instances(type_name, detailed)
        Puppet::Type.type(type_name).instances.map do |resource|
          offer(resource, :listed, keys_of(resource).merge(detailed ? readings(resource) : {}))
        end
      rescue StandardError, ScriptError => e
        raise if detailed

        # As in Puppet, since the run may be about to install the program that lists them.
        Puppet.err("Could not list the #{type_name} resources to purge: #{Run.summary(e)}")
        []
      end

      def finish(type_name)
        @used_providers.each_key do |provider|
          next unless provider.resource_type.name == type_name.to_sym && provider.respond_to?(:post_resource_eval)

          provider.post_resource_eval
        end
        nil
      end

      private

      # One that is incomplete comes again at its turn. Until then, other resources see only a stand-in for it.
      def admit(type, title, parameters, incomplete)
        reference = "#{type.name.capitalize}[#{title}]"
        @prefetched.delete_if { |provider, _| provider.resource_type == type } if @incomplete.delete(reference)
        @incomplete[reference] = true if incomplete
        resource = adopt(reference, parameters) || type.new(declaration(title, parameters))
        resource.finish
        @written[reference] = parameters
        catalog.add(reference, resource) unless incomplete
        @managed[reference] = resource
      end

      def declaration(title, parameters)
        Secrets.notice(parameters)
        made = Declaration.new.update(parameters)
        made.title = title
        made.catalog = catalog
        made.sensitive_parameters = parameters.keys.select { |name| Secrets.sensitive?(parameters[name]) }
        made.sensitive_parameters.each { |name| made[name] = parameters[name].unwrap }
        made
      end

      # A resource that module code made comes back as the same object, with the provider that it has.
      def adopt(reference, parameters)
        resource, origin = @offered.delete(reference)
        return unless origin == :generated || (origin == :listed && parameters[:ensure] == 'absent')

        parameters.each { |name, value| resource[name] = value if resource.class.attrtype(name) == :meta }
        if origin == :listed
          resource[:ensure] = :absent
          resource.purging
        end
        resource
      end

      def type_traits(type)
        %i[generate eval_generate refresh].select { |hook| type.public_method_defined?(hook) }
      end

      # These let the engine skip the messages that could tell it nothing.
      def resource_traits(resource)
        type = resource.class
        provider = resource.provider&.class
        traits = []
        traits << :unsuitable if type.providers? && !(provider && @suitable[provider])
        passive = type.properties.empty? && !provider && type.instance_method(:retrieve).owner == Puppet::Type
        passive ? traits << :passive : traits
      end

      def begin_turn(reference, noop)
        resource = @managed.fetch(reference)
        resource.noop = noop
        provider = resource.provider&.class or return resource
        @used_providers[provider] = true
        failure = @prefetched.fetch(provider) { @prefetched[provider] = prefetch(provider) }
        raise failure if failure

        resource
      end

      # Returns the error, which fails every resource of the provider.
      def prefetch(provider)
        return unless provider.respond_to?(:prefetch)

        peers = @managed.each_value.select { |resource| resource.instance_of?(provider.resource_type) }
        peers.reject! { |resource| incomplete?(resource) }
        peers.each { |resource| resource.suitable? unless resource.provider }
        served = peers.select { |resource| resource.provider.instance_of?(provider) }
        provider.prefetch(served.to_h { |resource| [resource.name, resource] })
        nil
      rescue StandardError, ScriptError => e
        e.exception("Could not prefetch the #{provider.resource_type.name} provider #{provider.name}: #{e.message}")
      end

      # As in Puppet, a failure here is reported and the resource itself goes on.
      def offspring(resource, hook)
        [resource.public_send(hook)].flatten.compact.map do |child|
          reference = catalog.reference_of(child)
          reference ? Puppet::Resource.type_and_title(reference, nil) : offer(child, :generated, given_values(child))
        end
      rescue StandardError, ScriptError => e
        resource.err("Could not generate its resources: #{Run.summary(e)}") unless incomplete?(resource)
        []
      end

      def incomplete?(resource)
        @incomplete.key?(resource.ref)
      end

      def offer(resource, origin, parameters)
        reference = "#{resource.type.capitalize}[#{resource.title}]"
        @offered[reference] = [resource, origin] unless resource.is_a?(StandIn) || @managed.key?(reference)
        [resource.type.capitalize, resource.title.to_s, parameters.compact.transform_values { |one| Secrets.wrap(one) }]
      end

      # In a catalog, relationships are text.
      def given_values(resource)
        values = resource.original_parameters.merge(keys_of(resource))
        Metaparameters::RELATIONSHIPS.each do |kind|
          next unless resource.class.attrtype(kind) == :meta && resource[kind]

          values[kind] = [resource[kind]].flatten.map(&:to_s)
        end
        values
      end

      def readings(resource)
        resource.to_resource.parameters.to_h do |name, value|
          secret = resource.parameter(name).then do |attribute|
            attribute.respond_to?(:is_sensitive) && attribute.is_sensitive
          end
          [name, secret ? Puppet::Pops::Types::PSensitiveType::Sensitive.new(value) : value]
        end
      end

      # Nothing where the title says it all.
      def keys_of(resource)
        keys = resource.class.key_attributes.to_h { |key| [key, resource[key]] }
        keys.values == [resource.title] ? {} : keys
      end
    end
  end
end
