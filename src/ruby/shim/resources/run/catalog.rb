# frozen_string_literal: true

module Bunraku
  module Resources
    # The run's catalog as module code sees it: the resources that are managed in Ruby, and stand-ins for the rest.
    class Catalog
      Details = Struct.new(:parameters, :tags, :file, :line, :unknown)

      # Module code has read an attribute that has no value, and has been given nil.
      attr_accessor :misled

      def initialize
        @entries = {}
        @references = {}.compare_by_identity
        @names = {}
        @listing = []
        age
      end

      # The engine may have changed its catalog since module code last looked.
      def age
        @details = {}
        @current = false
      end

      def add(reference, resource)
        @resources = nil
        @references[resource] = reference
        @names["#{resource.type.capitalize}[#{resource.name}]"] = resource if resource.name_var
        resource.catalog = self
        @entries[reference] = resource
      end

      # The engine's name for a resource. A type may give itself another title.
      def reference_of(resource)
        @references[resource]
      end

      def resource(type, title = nil)
        type, title = Puppet::Resource.type_and_title(type, title)
        reference = "#{type}[#{title}]"
        @entries[reference] || @names[reference] || begin
          found = Bridge.call('types.find', type, title.to_s)
          entry(*found) if found
        end
      end

      def resources
        unless @current
          changed = Bridge.call('types.list', @listing.size)
          @listing = changed if changed
          @resources = nil if changed
          @current = true
        end
        (@resources ||= @listing.map { |described| entry(*described) }).dup
      end
      alias vertices resources

      def resource_refs
        resources.map(&:ref)
      end

      def resource_keys
        resource_refs.map { |reference| Puppet::Resource.type_and_title(reference, nil) }
      end

      def classes
        resources
        @listing.filter_map { |type, title| title.downcase if type == 'Class' && title != 'main' }
      end

      def environment
        Puppet[:environment]
      end

      def environment_instance
        Puppet.lookup(:current_environment)
      end

      def host_config?
        true
      end
      alias host_config host_config?

      def details_of(resource)
        reference = @references[resource] or return
        @details[reference] ||= begin
          parameters, *rest = Bridge.call('types.details', reference)
          Secrets.notice(parameters)
          Details.new(parameters.transform_keys(&:to_sym), *rest)
        end
      end

      # During a resource's turn, the engine takes over at an attribute that has no value, and this does not return.
      def known?(resource, name)
        return true unless details_of(resource).unknown.include?(name.to_s)

        Bridge.call('types.unknown', reference_of(resource))
        @misled = true
        false
      end

      # Gives a resource that is not managed in Ruby a new value.
      def change(resource, name, value)
        reference = @references.fetch(resource)
        @details.delete(reference)
        Bridge.call('types.change', reference, name, Secrets.wrap(value))
      end

      private

      # Classes and the resources of defined types are all of one type, `component`.
      def entry(type, title, container)
        reference = "#{type}[#{title}]"
        @entries[reference] ||= begin
          known = Puppet::Type.type(type.downcase.to_sym) unless container
          StandIn.for(known || Puppet::Type.type(:component), title, reference, self).tap do |made|
            @references[made] = reference
          end
        end
      end
    end
  end
end
