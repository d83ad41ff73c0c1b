# frozen_string_literal: true

module Puppet
  # The root of the errors that modules raise and rescue.
  class Error < RuntimeError
    attr_accessor :original

    def initialize(message = nil, original = nil)
      super(message)
      @original = original
    end
  end

  # An error that knows its place in a manifest.
  module ExternalFileError
    attr_accessor :file, :line, :pos

    def initialize(message = nil, *place)
      super(message, place.grep(Exception).first)
      @file, @line, @pos = place if place[0].is_a?(String) && !place[0].empty?
    end
  end

  ParseError = Class.new(Error) { include ExternalFileError }
  ResourceError = Class.new(Error) { include ExternalFileError }
  DevError = Class.new(Error) { include ExternalFileError }
  class ParseErrorWithIssue < ParseError; end
  class PreformattedError < ParseErrorWithIssue; end
  class ExecutionFailure < Error; end
  class MissingCommand < Error; end
  class SubclassAlreadyDefined < Error; end

  module DataBinding
    class LookupError < Error; end
  end
end
