# frozen_string_literal: true

module Puppet
  module Util
    # Text that is read and written whole: a plain file, or what a module adds, such as a user's crontab.
    class FileType
      class FileReadError < Puppet::Error; end

      # Wraps the `read` and `write` of each kind.
      module Bookkeeping
        # The header is written afresh each time, so the old one is left out.
        def read
          text = super.to_s
          @loaded = Time.now
          (text.valid_encoding? ? text : text.b).gsub(/^# HEADER.*\n/, '').force_encoding(text.encoding)
        end

        def write(text)
          super.tap { @synced = Time.now }
        end
      end

      class << self
        attr_accessor :name

        def filetype(name)
          (@filetypes ||= {})[name]
        end

        def newfiletype(name, &block)
          kind = Class.new(self, &block).prepend(Bookkeeping)
          kind.name = name
          (@filetypes ||= {})[name] = kind
        end
      end

      attr_accessor :path, :loaded, :synced

      def initialize(path, default_mode = nil)
        raise ArgumentError, 'A file needs a path' if path.nil?

        @path = path
        @default_mode = default_mode
      end

      # The options with which to run `crontab` for the user that `path` names.
      def cronargs
        options = { failonfail: true, combine: true }
        Puppet::Util.uid(@path) == Process.uid ? options : options.merge(uid: @path)
      end

      newfiletype(:flat) do
        def read
          ::File.read(@path) if ::File.exist?(@path)
        end

        def write(text)
          Bunraku::Resources::WholeFile.write(@path, text, @default_mode || 0o600)
        end

        def remove
          ::File.unlink(@path) if ::File.exist?(@path)
        end

        def backup
          Bunraku::Bridge.call('types.backup', @path) if ::File.file?(@path)
        end
      end

      newfiletype(:ram) do
        texts = {}
        define_singleton_method(:clear) { texts.clear }
        define_method(:read) { texts[@path] }
        define_method(:write) { |text| texts[@path] = text }
        define_method(:remove) { texts.delete(@path) }
      end
    end
  end
end
