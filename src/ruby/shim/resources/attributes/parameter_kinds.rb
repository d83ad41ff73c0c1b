# frozen_string_literal: true

module Puppet
  class Parameter
    # A parameter that takes true, false, yes or no, and gives true or false.
    class Boolean < Parameter
      WORDS = { 'true' => true, 'yes' => true, 'false' => false, 'no' => false }.freeze

      def self.initvars
        super
        newvalues(*WORDS.keys)
      end

      def self.coerce(value)
        WORDS.fetch(value.to_s.downcase) { raise Puppet::Error, "expected a boolean value, got #{value.inspect}" }
      end

      def unsafe_munge(value)
        Boolean.coerce(value)
      end
    end

    # A parameter that takes an absolute path, or several after `accept_arrays`.
    class Path < Parameter
      def self.accept_arrays(accept = true) # rubocop:disable Style/OptionalBooleanParameter
        @accept_arrays = accept
      end

      def self.arrays?
        @accept_arrays
      end

      def validate_path(paths)
        raise Puppet::Error, "#{name} takes one path, not an array" if paths.is_a?(Array) && !self.class.arrays?

        relative = [paths].flatten.find { |path| !Puppet::Util.absolute_path?(path) }
        raise Puppet::Error, "#{name} must be an absolute path, not #{relative.inspect}" if relative

        paths
      end

      def unsafe_validate(paths)
        validate_path(paths)
      end
    end

    # A list of command-line options, each a string or a hash of option to value.
    class PackageOptions < Parameter
      def unsafe_munge(options)
        (options.is_a?(Array) ? options : [options]).map do |option|
          case option
          when Hash then option.to_h { |key, value| [quote(key), quote(value)] }
          when String then quote(option)
          else raise Puppet::Error, "An option is a string or a hash, not #{option.inspect}"
          end
        end
      end

      def quote(text)
        text.include?(' ') ? "\"#{text.gsub('"') { '\\"' }}\"" : text
      end
    end
  end
end
