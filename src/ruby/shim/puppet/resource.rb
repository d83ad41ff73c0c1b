# frozen_string_literal: true

module Puppet
  # A resource as data: a type, a title and parameters.
  class Resource
    include Enumerable

    attr_reader :type, :title, :parameters
    attr_accessor :catalog, :file, :line, :exported, :virtual

    # From a type and a title, or from a reference such as `File[/etc/motd]` alone.
    def self.type_and_title(type, title)
      return [type.type, type.title] if type.respond_to?(:title) && type.respond_to?(:type) && title.nil?

      type, title = type.to_s.match(/\A([^\[\]]+)\[(.+)\]\z/m)&.captures || [type] if title.nil?
      raise ArgumentError, "No title provided and #{type.inspect} is not a valid resource reference" if title.nil?

      type = capitalize(type)
      return [type, title] unless type == 'Class'

      [type, ['', 'main'].include?(title.to_s.downcase) ? :main : capitalize(title)]
    end

    def self.capitalize(name)
      name.to_s.delete_prefix('::').split('::').map(&:capitalize).join('::')
    end

    def initialize(type, title = nil, attributes = {})
      @type, @title = Resource.type_and_title(type, title)
      @parameters = (attributes[:parameters] || {}).to_h.transform_keys(&:to_sym)
      @virtual, @exported = attributes.values_at(:virtual, :exported)
    end

    def ref
      "#{type}[#{title}]"
    end
    alias to_s ref

    def name
      "#{type}/#{title}"
    end

    def [](name)
      values_by_name[name.to_sym]
    end

    def []=(name, value)
      values_by_name[name.to_sym] = value
    end

    alias set_parameter []=

    def each(&block)
      values_by_name.each(&block)
    end

    def include?(name)
      values_by_name.key?(name.to_sym)
    end
    alias key? include?
    alias has_key? include?

    def empty?
      values_by_name.empty?
    end

    def keys
      values_by_name.keys
    end

    def to_hash
      { name: title }.merge(values_by_name)
    end

    def ==(other)
      other.is_a?(Resource) && other.ref == ref && other.to_hash == to_hash
    end

    def inspect
      "#{ref}#{to_hash}"
    end

    def to_wire
      [:Reference, type, title.to_s]
    end

    def class?
      type == 'Class'
    end

    def exported?
      !!exported
    end

    def virtual?
      !!virtual
    end

    private

    def values_by_name
      parameters
    end
  end
end
