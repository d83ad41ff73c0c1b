# frozen_string_literal: true

module Bunraku
  module Resources
    # `notice`, `debug` and the other levels, said in the name of `log_source`.
    module Voice
      Puppet::LOG_LEVELS.each do |level|
        define_method(level) { |message = nil, &block| send_log(level, block ? block.call : message) }
      end

      def send_log(level, message)
        Puppet.send_log(level, message.is_a?(Array) ? message.join(' ') : message, log_source)
      end

      def deprecation_warning(...)
        Puppet.deprecation_warning(...)
      end

      def warn_once(...)
        Puppet.warn_once(...)
      end

      def log_exception(...)
        Puppet.log_exception(...)
      end

      def warnonce(message)
        Puppet.warn_once('warnonce', [log_source, message], message)
      end

      def log_source
        is_a?(Module) ? to_s : self.class.to_s
      end
    end

    # The reference text of a type, an attribute or a provider.
    module Documented
      attr_accessor :doc, :nodoc

      def desc(text)
        @doc = text
      end
    end
  end
end

module Puppet
  module Util
    Logging = Warnings = Bunraku::Resources::Voice

    # Ways to raise that types and providers use.
    module Errors
      # Takes a message, or a class and a message. Either may be followed by the error that caused it.
      def fail(*details)
        kind = details.first.is_a?(Class) ? details.shift : Puppet::Error
        raise details.first if details.first.is_a?(Exception)

        raise kind, details.first.to_s
      end

      def devfail(message)
        raise Puppet::DevError, message
      end

      def adderrorcontext(error, _cause = nil)
        error
      end
    end
  end
end
