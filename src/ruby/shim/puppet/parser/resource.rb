# frozen_string_literal: true

module Puppet
  module Parser
    # A resource of the catalog that is being compiled. All but its name is fetched when it is first read.
    class Resource < Puppet::Resource
      Param = Struct.new(:name, :value)

      # Module code that passes a scope is building a new resource, to hand to `compiler.add_resource`.
      def self.new(type, title, attributes = {})
        attributes[:scope] ? Puppet::Resource.new(type, title, attributes) : super
      end

      %w[file line virtual exported].each { |field| define_method(field) { details[field] } }

      def name
        self[:name] || title
      end

      def parameters
        values_by_name.to_h { |name, value| [name, Param.new(name, value)] }
      end

      def to_hash
        { details['namevar'].to_sym => title }.merge(values_by_name)
      end

      def [](name)
        super(name.to_sym == :name ? details['namevar'] : name)
      end

      def set_parameter(name, value)
        change('resource.set', name.to_s, value)
      end
      alias []= set_parameter

      def tags
        Set.new(details['tags'])
      end

      def tag(*names)
        change('resource.tag', names.flatten)
      end

      def tagged?(*names)
        names.flatten.any? { |name| details['tags'].include?(name.to_s.downcase) }
      end

      def catalog
        Catalog
      end

      private

      def values_by_name
        details['parameters']
      end

      def change(request, *args)
        @details = nil
        Bunraku::Bridge.call(request, type, title, *args)
      end

      def details
        @details ||= Bunraku::Bridge.call('resource.details', type, title).tap do |fields|
          fields['parameters'] = Functions.convert(fields['parameters']).transform_keys(&:to_sym)
        end
      end
    end
  end
end
