# frozen_string_literal: true

require 'io/wait'

module Puppet
  module Util
    # Running programs for module code.
    module Execution
      # What a program printed, with how it ended.
      class ProcessOutput < String
        attr_reader :exitstatus

        def initialize(text, exitstatus)
          super(text)
          @exitstatus = exitstatus
        end
      end

      # These two hold only when a caller gives no options at all.
      USUAL = { failonfail: true, combine: true }.freeze
      ACCOUNT = %w[HOME USER LOGNAME].to_h { |name| [name, nil] }.freeze

      class << self
        def execute(command, options = USUAL)
          words = command.is_a?(Array) ? command.flatten.map(&:to_s) : [command.to_s]
          shown = options[:sensitive] ? '[redacted]' : words.join(' ')
          if options[:cwd] && !File.directory?(options[:cwd])
            raise ArgumentError, "The working directory #{options[:cwd]} does not exist"
          end

          Puppet.debug("Executing '#{shown}'")
          output = capture(words, options)
          return output if output.exitstatus&.zero? || !options[:failonfail]

          raise Puppet::ExecutionFailure, "Execution of '#{shown}' returned #{output.exitstatus}: #{output.strip}"
        end

        def execpipe(command, failonfail = true, &block) # rubocop:disable Style/OptionalBooleanParameter
          line = [command].flatten.join(' ')
          Puppet.debug("Executing '#{line}'")
          result = IO.popen({ 'LANG' => 'C', 'LC_ALL' => 'C' }, "#{line} 2>&1", &block)
          return result if $CHILD_STATUS.success? || !failonfail

          raise Puppet::ExecutionFailure, "Execution of '#{line}' returned #{$CHILD_STATUS.exitstatus}: #{result}"
        end

        def execfail(command, exception)
          execute(command)
        rescue Puppet::ExecutionFailure => e
          raise exception, e.message
        end

        private

        def capture(words, options)
          reader, writer = IO.pipe
          out = options[:squelch] ? File::NULL : writer
          streams = { in: options[:stdinfile] || File::NULL, out: out, err: options[:combine] ? out : File::NULL }
          streams[:chdir] = options[:cwd] if options[:cwd]
          pid = start(words, environment(options), streams, options)
          writer.close
          text = collect(reader, pid)
          ProcessOutput.new(text.force_encoding(Encoding::UTF_8), $CHILD_STATUS.exitstatus)
        ensure
          [reader, writer].each { |stream| stream&.close }
        end

        def environment(options)
          variables = ACCOUNT.dup
          unless options[:override_locale] == false
            ENV.each_key { |name| variables[name] = nil if name.start_with?('LC_') }
            variables.merge!('LANGUAGE' => nil, 'LANG' => 'C', 'LC_ALL' => 'C')
          end
          variables.merge((options[:custom_environment] || {}).to_h { |name, value| [name.to_s, value&.to_s] })
        end

        # `spawn` cannot set supplementary groups, and a program that cannot start must end as one that failed.
        def start(words, variables, streams, options)
          fork do
            Process.setsid
            SUIDManager.change_privileges(options[:uid], options[:gid], true)
            Kernel.exec(variables, *words, close_others: true, **streams)
          rescue StandardError => e
            streams[:err].puts("Could not run it: #{e.message}") if streams[:err].is_a?(IO)
          ensure
            exit!(1)
          end
        end

        # Reads until the program ends, not until the pipe closes: a daemon that it started may hold that open.
        def collect(reader, pid)
          text = String.new
          until (ended = Process.wait(pid, Process::WNOHANG))
            reader.wait_readable(0.05)
            break unless drain(reader, text)
          end
          ended ? drain(reader, text) : (ended = Process.wait(pid))
          text
        ensure
          abandon(pid) unless ended
        end

        # False once the pipe has closed.
        def drain(reader, text)
          while (chunk = reader.read_nonblock(65_536, exception: false)).is_a?(String)
            text << chunk
          end
          !chunk.nil?
        end

        # A module's `Timeout` has cut the wait short, so the program goes too, with its children.
        def abandon(pid)
          Process.detach(pid)
          Process.kill(:TERM, -pid)
        rescue Errno::ESRCH, Errno::EPERM
          nil
        end
      end
    end
  end
end
