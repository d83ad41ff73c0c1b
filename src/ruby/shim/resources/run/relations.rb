# frozen_string_literal: true

module Bunraku
  module Resources
    # The relationships that a resource gains from its type's code.
    class Relations
      def initialize
        @known_types = Hash.new { |known, type| known[type] = Registry.known?(type.to_s.downcase.to_sym) }
      end

      # Each is a kind, then the type and the name of its target. The engine drops those whose target is absent.
      def of(resource, written)
        declared(resource) + added(resource, written)
      end

      private

      def declared(resource)
        resource.class.automatic_relations.flat_map do |kind, blocks|
          blocks.flat_map do |type, block|
            next [] unless @known_types[type]

            [resource.instance_eval(&block)].flatten.compact.map { |target| [kind, *locate(resource, type, target)] }
          end
        end
      end

      # Some types set `self[:notify]` and the like while they are being made.
      def added(resource, written)
        Metaparameters::RELATIONSHIPS.flat_map do |kind|
          next [] unless resource.parameter(kind)&.metaparam

          (resource[kind].map(&:ref) - [written[kind]].flatten).map do |target|
            [kind, *Puppet::Resource.type_and_title(target, nil)]
          end
        end
      end

      def locate(resource, type, target)
        return [Puppet::Resource.capitalize(type), target.to_s] unless target.is_a?(Puppet::Type)

        Puppet::Resource.type_and_title(resource.catalog.reference_of(target) || target.ref, nil)
      end
    end
  end
end
