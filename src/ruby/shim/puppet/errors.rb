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

    def initialize(message = nil, file = nil, line = nil, pos = nil, original = nil)
      original, pos = pos, nil if pos.is_a?(Exception) # rubocop:disable Style/ParallelAssignment
      super(message, original)
      @file = file if file.is_a?(String) && !file.empty?
      @line = line
      @pos = pos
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
