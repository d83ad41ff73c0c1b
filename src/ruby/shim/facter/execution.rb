# frozen_string_literal: true

module Facter
  module Core
    # Runs commands for facts: through the shell, in the C locale, for their standard output.
    module Execution
      class ExecutionFailure < StandardError; end

      DEFAULT_SECONDS = 300
      MAX_MEBIBYTES = 64
      LOCALE = { 'LC_ALL' => 'C', 'LANG' => 'C' }.freeze

      class << self
        def search_paths
          ENV.fetch('PATH', '').split(':').reject(&:empty?) | %w[/sbin /usr/sbin]
        end

        def which(program)
          paths = absolute_path?(program) ? [program] : search_paths.map { |folder| File.join(folder, program.to_s) }
          paths.find { |path| File.file?(path) && File.executable?(path) }
        end

        def absolute_path?(path, _platform = nil)
          path.to_s.start_with?('/')
        end

        # The command with the full path of its first word, or nil where that is not a program.
        def expand_command(command)
          *spellings, rest = command.to_s.strip.match(/\A(?:"([^"]+)"|'([^']+)'|(\S+))(.*)\z/m)&.captures
          path = rest && which(spellings.compact.first)
          path && "'#{path.gsub("'") { "'\\''" }}'#{rest}"
        end

        def with_env(values)
          before = values.keys.to_h { |name| [name, ENV.fetch(name, nil)] }
          ENV.update(values)
          yield
        ensure
          ENV.update(before)
        end

        def exec(command)
          execute(command, on_fail: nil)
        end

        # A command that exits with an error has not failed: only one that is missing or runs out of time has.
        def execute(command, options = {})
          line = options.fetch(:expand, true) ? expand_command(command) : command
          raise ExecutionFailure, "Could not execute '#{command}': command not found" unless line

          seconds = (options[:timeout] || options[:time_limit]).to_f
          capture(line, seconds.positive? ? seconds : DEFAULT_SECONDS).strip
        rescue ExecutionFailure, SystemCallError => e
          fallback = options.fetch(:on_fail, :raise)
          fallback == :raise ? raise(ExecutionFailure, e.message) : fallback
        end

        private

        def capture(line, seconds)
          IO.pipe do |reader, writer|
            pid = Process.spawn(LOCALE, '/bin/sh', '-c', line, in: File::NULL, out: writer, err: File::NULL,
                                                               pgroup: true)
            writer.close
            output = read_until(reader, now + seconds)
            output || raise(ExecutionFailure, "'#{line}' ran for longer than #{seconds} seconds")
          ensure
            Process.kill('KILL', -pid) if pid && !output
            # Facts read `$?` afterwards, and that is set only by waiting in their own thread.
            Process.wait(pid) if pid
          end
        end

        def read_until(reader, deadline)
          output = ''.b
          while (chunk = reader.read_nonblock(65_536, exception: false))
            output << chunk unless chunk == :wait_readable
            raise ExecutionFailure, "It printed more than #{MAX_MEBIBYTES} MiB" if output.size > MAX_MEBIBYTES << 20
            return nil if now > deadline

            IO.select([reader], nil, nil, [deadline - now, 0].max) # rubocop:disable Lint/IncompatibleIoSelectWithFiberScheduler
          end
          output.force_encoding('UTF-8').scrub
        end

        def now
          Process.clock_gettime(Process::CLOCK_MONOTONIC)
        end
      end
    end
  end
end
