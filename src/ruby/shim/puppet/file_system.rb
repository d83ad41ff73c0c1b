# frozen_string_literal: true

module Puppet
  # File operations that take a String or a Pathname.
  module FileSystem
    class << self
      %i[exist? directory? file? executable? writable? readable? symlink? readlink stat lstat size unlink binread
         expand_path].each do |name|
        define_method(name) { |*paths| File.public_send(name, *paths) }
      end

      def pathname(path)
        Pathname.new(path)
      end

      def path_string(path)
        path.to_s
      end

      def dir(path)
        pathname(path).dirname
      end

      def dir_string(path)
        File.dirname(path)
      end

      def basename(path)
        pathname(path).basename
      end

      def basename_string(path)
        File.basename(path)
      end

      def dir_exist?(path)
        File.directory?(File.dirname(path))
      end

      def children(path)
        pathname(path).children
      end

      def mkpath(path)
        FileUtils.mkdir_p(path)
      end

      def dir_mkpath(path)
        mkpath(File.dirname(path))
      end

      def open(path, mode, options, &block)
        File.open(path, options, mode, &block)
      end

      def read(path, options = {})
        File.read(path, **options)
      end

      def read_preserve_line_endings(path)
        File.read(path, encoding: 'bom|utf-8')
      end

      def each_line(path, &block)
        File.foreach(path, &block)
      end

      def touch(path, **options)
        FileUtils.touch(path, **options)
      end

      def chmod(mode, path)
        File.chmod(mode, path)
      end

      def symlink(target, path, options = {})
        FileUtils.symlink(target, path, **options)
      end

      def replace_file(path, mode = nil, &block)
        Util.replace_file(path, mode, &block)
      end
    end
  end
end
