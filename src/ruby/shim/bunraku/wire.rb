# frozen_string_literal: true

module Bunraku
  # Values to and from Marshal data. What is not plain data travels as a tag and its parts.
  class Wire
    REGEXP_FLAGS = Regexp::IGNORECASE | Regexp::EXTENDED | Regexp::MULTILINE

    # A value that a manifest will hold, and may hand back to Ruby. Its hashes remember which keys are symbols.
    Stored = Struct.new(:value)

    class << self
      def load(bytes)
        Marshal.load(bytes) # rubocop:disable Security/MarshalLoad -- only our parent writes to the pipe
      end

      # Marshal calls this for each tagged value.
      def _load(bytes)
        tag, *parts = load(bytes)
        case tag
        when 'Default' then :default
        when 'Sensitive' then Puppet::Pops::Types::PSensitiveType::Sensitive.new(parts[0])
        when 'Binary' then Puppet::Pops::Types::PBinaryType::Binary.from_base64(parts[0])
        when 'LazyHash' then LazyHash.for(*parts)
        when 'Reference' then Puppet::Resource.new(parts[0])
        when 'SymbolKeyed' then parts[0].transform_keys { |key| parts[1].include?(key) ? key.to_sym : key }
        when 'Raw' then parts[0].unpack1('m')
        when 'Regexp' then Regexp.new(parts[0])
        when 'Type' then Puppet::Pops::Types.stand_in(*parts)
        else Held.build(*parts)
        end
      end

      def dump(value)
        Marshal.dump(plain(value))
      end

      private

      def plain(value, stored: false)
        case value
        when String then text(value)
        when Array then value.map { |element| plain(element, stored: stored) }
        when Integer, nil, true, false, Float then value
        when Hash then value.respond_to?(:to_wire) ? value.to_wire : entries(value, stored)
        when Symbol then symbol(value)
        when Regexp then [:Regexp, text((value.options & REGEXP_FLAGS).zero? ? value.source : value.to_s)]
        when Stored then plain(value.value, stored: true)
        else rich(value)
        end
      end

      def entries(hash, stored)
        copy = {}
        hash.each_pair { |key, element| copy[plain(key)] = plain(element, stored: stored) }
        symbols = stored ? hash.keys.grep(Symbol) : []
        symbols.empty? ? copy : [:SymbolKeyed, copy, plain(symbols)]
      end

      def text(string)
        copy = String.new(string)
        return copy if copy.encoding == Encoding::UTF_8 && copy.valid_encoding?

        if copy.valid_encoding? && copy.encoding != Encoding::BINARY
          return copy.encode(Encoding::UTF_8, undef: :replace)
        end

        copy.force_encoding(Encoding::UTF_8).valid_encoding? ? copy : [:Raw, [copy].pack('m0')]
      end

      def symbol(value)
        return if value == :undef

        value == :default ? [:Default] : text(value.to_s)
      end

      def rich(value)
        if value.respond_to?(:to_wire)
          tag, *parts = value.to_wire
          [tag, *plain(parts)]
        else
          uri = !Object.autoload?(:URI) && value.is_a?(URI::Generic)
          uri ? [:New, 'URI', text(value.to_s)] : text(value.to_s)
        end
      end
    end
  end
end
