# frozen_string_literal: true

module Bunraku
  module Resources
    # The text of the Sensitive values that module code has been given, so that no message repeats it.
    module Secrets
      # Shorter text is hidden only where it stands alone, or a secret such as `a` would make every message unreadable.
      SHORTEST_ANYWHERE = 4

      # Module code logs what it likes, the commands that it runs included.
      module Filter
        def send_log(level, message, source = nil)
          super(level, Secrets.scrub(message), source)
        end
      end

      @texts = {}

      class << self
        def sensitive?(value)
          value.is_a?(Puppet::Pops::Types::PSensitiveType::Sensitive)
        end

        # Notes the secrets at any depth of a value.
        def notice(value)
          case value
          when String then nil
          when Array then value.each { |element| notice(element) }
          when Hash then value.each_value { |element| notice(element) }
          else keep(value.unwrap) if sensitive?(value)
          end
        end

        # Notes that all of a value is secret.
        def keep(value)
          case value
          when Array then value.each { |element| keep(element) }
          when Hash then keep(value.values)
          when String, Numeric then keep_text(value.to_s.scrub.strip)
          else notice(value)
          end
        end

        def scrub(message)
          @texts.empty? ? message : readable(message).gsub(pattern, '[redacted]')
        end

        # A value that was built from a secret, as concat builds a file from fragments, is one too.
        def wrap(value)
          return value unless value.is_a?(String) && !@texts.empty? && readable(value).match?(pattern)

          Puppet::Pops::Types::PSensitiveType::Sensitive.new(value)
        end

        private

        def readable(text)
          text.to_s.dup.force_encoding(Encoding::UTF_8).scrub
        end

        def keep_text(text)
          return if text.empty?

          Puppet.singleton_class.prepend(Filter) if @texts.empty?
          @texts[text] = @texts[text.inspect[1..-2]] = true
          @pattern = nil
        end

        def pattern
          @pattern ||= Regexp.union(@texts.keys.sort_by { |text| -text.size }.map do |text|
            text.size < SHORTEST_ANYWHERE ? /(?<!\w)#{Regexp.escape(text)}(?!\w)/ : text
          end)
        end
      end
    end
  end
end
