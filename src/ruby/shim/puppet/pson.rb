# frozen_string_literal: true

require 'json'

# Puppet's old name for JSON, which stdlib used until its version 9.
module PSON
  ParserError = JSON::ParserError
  PSONError = JSON::JSONError

  class << self
    def parse(text, options = {})
      raise ParserError, 'PSON text is an object or an array' unless text.to_s.b.match?(/\A\s*[\[{]/)

      JSON.parse(text, options)
    end

    def load(source)
      parse(source.respond_to?(:read) ? source.read : source)
    end

    def generate(value, *)
      JSON.generate(value)
    end
    alias dump generate

    # An empty collection holds a blank line, as it did in the JSON library of that time.
    def pretty_generate(value, *)
      JSON.pretty_generate(value).gsub(/^( *)(.*[\[{])\s*([\]}],?)$/, "\\1\\2\n\n\\1\\3")
    end
  end
end

Object.define_method(:to_pson) { |*| PSON.generate(self) }
