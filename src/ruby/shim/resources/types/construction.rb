# frozen_string_literal: true

module Bunraku
  module Resources
    # All that is wrong with one resource. Each fault is an attribute's name, or nil for the whole, and an error.
    class InvalidResource < Puppet::ResourceError
      attr_reader :faults

      def initialize(reference, faults)
        @faults = faults
        super(faults.map { |name, error| "#{reference}#{"/#{name}" if name}: #{error.message}" }.join('; '))
      end
    end

    # What a catalog says of a resource, in the form that a type's `initialize` takes.
    class Declaration < Hash
      attr_accessor :title, :catalog, :sensitive_parameters
    end

    # Fills a new resource: its keys, its provider, what was given, then defaults, and last the type's own validation.
    class Construction
      attr_reader :title

      def initialize(resource, given)
        @resource = resource
        @type = resource.class
        @faults = []
        @values = given.to_hash.transform_keys(&:to_sym)
        @title = (given.title if given.respond_to?(:title)) || @values.delete(:title)
        @values.delete(:catalog)
        @key = resource.name_var
        @title ||= @values[:name] || @values[@key] or raise Puppet::Error, 'A resource needs a title or a name'
        @values = { @key => @values.delete(:name) }.merge(@values) if @key && @values.key?(:name)
      end

      def original_parameters
        @values.reject { |name, _| name == @key }
      end

      def run
        attempt(nil) { parse_title }
        order = @type.allattrs
        assign(@key) if @values.key?(@key)
        default(:provider) if !@values.key?(:provider) && order.include?(:provider)
        (((order & @values.keys) | @values.keys) - [@key]).each { |name| assign(name) }
        (@type.defaulted_attributes - @values.keys).each { |name| default(name) } if @faults.empty?
        attempt(nil) { @resource.validate_resource } if @faults.empty?
        raise InvalidResource.new("#{@type.name.capitalize}[#{@title}]", @faults) unless @faults.empty?
      end

      private

      # The compiler may have filled in a key from the title already, but it cannot run a pattern's proc.
      def parse_title
        patterns = @type.title_patterns
        return if patterns.empty?

        pattern, captures = patterns.find { |candidate, _| candidate.match?(@title.to_s) }
        raise Puppet::Error, "No title pattern of #{@type.name} matches '#{@title}'" unless pattern

        captures.zip(pattern.match(@title.to_s).captures) do |(key, convert), text|
          next if text.nil? || @values.fetch(key, text) != text

          @values[key] = convert ? convert.call(text) : text
        end
      end

      def assign(name)
        attempt(name) { @resource[name] = @values[name] }
      end

      def default(name)
        attempt(name) { @resource.set_default(name) }
      end

      def attempt(name)
        yield
      rescue StandardError, ScriptError => e
        @faults << [name, e]
      end
    end
  end
end
