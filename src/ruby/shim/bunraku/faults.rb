# frozen_string_literal: true

module Bunraku
  # Turns an exception into a message and a place in the user's code.
  module Faults
    # Ruby's own libraries, wherever a distribution puts them, and code that has no file.
    FOREIGN = %r{\A[<(]|/lib(?:64)?/(?:[\w-]+/)?ruby/|/share/(?:ruby|gems|rubygems)|/lib/gems/}.freeze

    CLASSES = {
      nil => Unwind, 'unknown-function' => ArgumentError, 'wrong-argument' => ArgumentError,
      'wrong-argument-count' => ArgumentError, 'lookup-not-found' => Puppet::DataBinding::LookupError
    }.freeze

    class << self
      # What module code would rescue for a fault of the other side, given its diagnostic code.
      def class_for(code)
        CLASSES.fetch(code, Puppet::ParseError)
      end

      # The message, code, file, line, and the index of the original if it began on the other side.
      def describe(error)
        message, file, line = error.is_a?(SyntaxError) ? syntax(error) : [text(error), *place(error)]
        code = error.respond_to?(:diagnostic_code) ? error.diagnostic_code : 'ruby-error'
        [message.dup.force_encoding('UTF-8').scrub, code, file, line, (error.thrown_index if error.is_a?(Relayed))]
      end

      # The innermost of these frames that is in a module or a template.
      def user_frame(frames)
        frames.each do |frame|
          file, line = frame.to_s.scrub.match(/\A(.+?):(\d+)(?::in |\z)/)&.captures
          return [file, line.to_i] if file && !file.start_with?("#{SHIM}/") && !file.match?(FOREIGN)
        end
        [nil, nil]
      end

      private

      def place(error)
        stated = error.is_a?(Puppet::ExternalFileError) && error.file && error.line.is_a?(Integer)
        stated ? [error.file.to_s, error.line] : user_frame(error.backtrace || [])
      end

      def text(error)
        case error
        when SystemExit then 'Ruby code called exit'
        when SystemStackError then 'Ruby code recursed too deeply'
        when NameError then without_receiver(error.message)
        else error.message.to_s
        end
      end

      # Before 3.3, Ruby prints the whole receiver, which may hold secrets.
      def without_receiver(message)
        message.sub(/ for (?!nil:).*:([A-Z][\w:]*)\z/m) { " for an instance of #{Regexp.last_match(1)}" }
               .sub(/ for #<([A-Z](?:\w|::)*).*>\z/m) { " for an instance of #{Regexp.last_match(1)}" }
      end

      def syntax(error)
        file, line, reason = error.message.scrub.match(/\A(.+?):(\d+): (.*)/)&.captures
        return [error.message, *place(error)] unless file

        # Since 3.4 the first line only announces the errors.
        reason = error.message[/\^~* (.+)/, 1] || reason if reason.match?(/\Asyntax errors? found/)
        ["Ruby syntax error: #{reason.delete_prefix('syntax error, ')}", file, line.to_i]
      end
    end
  end
end
