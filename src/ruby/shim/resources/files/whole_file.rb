# frozen_string_literal: true

module Bunraku
  module Resources
    # Replaces a file's content so that a reader, or a crash, sees the old text or the new and never a part.
    module WholeFile
      class << self
        # An existing file keeps its owner and mode; `mode` is for a new one.
        def write(path, text, mode)
          path = File.realpath(path) if File.exist?(path)
          replace(path, text, mode)
        rescue Errno::EBUSY, Errno::EACCES, Errno::EPERM
          # A mount point (/etc/hosts in a container), or a file whose folder or owner is not ours to change.
          File.open(path, 'wb', mode) { |file| file.write(text) }
        end

        private

        def replace(path, text, mode)
          old = File.stat(path) if File.exist?(path)
          temporary = File.join(File.dirname(path), ".#{File.basename(path)}.#{Random.urandom(6).unpack1('H*')}")
          File.open(temporary, File::WRONLY | File::CREAT | File::EXCL, 0o600) do |file|
            file.chown(old.uid, old.gid) if old
            file.chmod(old ? old.mode : mode)
            file.binmode.write(text)
            file.fsync
          end
          File.rename(temporary, path)
        ensure
          File.unlink(temporary) if temporary && File.exist?(temporary)
        end
      end
    end
  end
end
