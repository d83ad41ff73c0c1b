# frozen_string_literal: true

module Puppet
  module Util
    # JSON, with Puppet's error class.
    module Json
      class ParseError < StandardError; end

      def self.load(source, options = {})
        JSON.parse(source.respond_to?(:read) ? source.read : source, symbolize_names: options[:symbolize_keys])
      rescue JSON::ParserError => e
        raise ParseError, e.message
      end

      def self.load_file(path, options = {})
        load(File.read(path), options)
      end

      def self.dump(value, options = {})
        options[:pretty] ? JSON.pretty_generate(value) : JSON.generate(value)
      end
    end
  end
end
