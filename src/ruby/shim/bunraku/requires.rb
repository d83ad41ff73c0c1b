# frozen_string_literal: true

module Bunraku
  # Keeps an installed Puppet, Facter or Hiera out of the process, though they may be on Ruby's load path,
  # and loads RubyGems only when a library is not found without it.
  module Requires
    GUARDED = %r{\A(?:puppet|puppet_x|puppet_pal|facter|hiera|hiera_puppet|semantic_puppet)(?:/|\.rb\z|\z)}.freeze
    # Every file below these is answered by the autoloaded classes.
    FAMILIES = %r{\A(?:facter|semantic_puppet|puppet/(?:type|provider|property|parameter|resource_api|transaction|
                  pops|parser|functions|file_serving|util/inifile))\b}x.freeze

    # Puppet has these loaded, so modules use them without asking.
    LIBRARIES = {
      Base64: 'base64', CGI: 'cgi/util', Date: 'date', DateTime: 'date', Digest: 'digest', ERB: 'erb', Etc: 'etc',
      FileUtils: 'fileutils', Forwardable: 'forwardable', IPAddr: 'ipaddr', JSON: 'json', Monitor: 'monitor',
      OpenSSL: 'openssl', OpenStruct: 'ostruct', Open3: 'open3', Pathname: 'pathname', Psych: 'psych',
      RbConfig: 'rbconfig', Resolv: 'resolv.rb', SecureRandom: 'securerandom', Set: 'set', Shellwords: 'shellwords',
      SimpleDelegator: 'delegate', Singleton: 'singleton', Socket: 'socket', SocketError: 'socket',
      TCPSocket: 'socket', UDPSocket: 'socket', IPSocket: 'socket', Addrinfo: 'socket', StringIO: 'stringio',
      StringScanner: 'strscan', Tempfile: 'tempfile', Timeout: 'timeout', URI: 'uri', YAML: 'yaml', Zlib: 'zlib',
      BasicSocket: 'socket', TCPServer: 'socket', UNIXSocket: 'socket', UNIXServer: 'socket',
      Benchmark: 'benchmark', Logger: 'logger', Find: 'find', OptionParser: 'optparse', DeepMerge: 'deep_merge/core'
    }.freeze
    LIBRARIES.each { |name, feature| Object.autoload(name, feature) unless Object.const_defined?(name) }

    @lib_dirs = []
    @provided = {}

    class << self
      attr_reader :lib_dirs

      def lib_dirs=(folders)
        return if folders == @lib_dirs

        $LOAD_PATH.replace(($LOAD_PATH - @lib_dirs) | folders)
        @lib_dirs = folders
      end

      # Lets modules require a feature whose name is not that of a constant. The block runs when they do.
      def provide(*features, &block)
        features.each { |feature| @provided[feature] = block }
      end

      # The first module's file of this name, such as `puppet/type/file_line`.
      def module_file(feature)
        @lib_dirs.each do |folder|
          file = "#{folder}/#{feature}.rb"
          return file if File.file?(file)
        end
        nil
      end

      def shim_feature(feature)
        return false if answers?(feature)

        raise LoadError, "cannot load such file -- #{feature}"
      end

      # False if it was loaded already.
      def load_rubygems
        return false if @rubygems

        @rubygems = true
        require 'rubygems'
        true
      end

      private

      def answers?(feature)
        return feature.match?(FAMILIES) || constant?(feature) unless @provided.key?(feature)

        @provided[feature]&.call
        true
      end

      def constant?(feature)
        feature.split('/').reduce(Object) do |owner, segment|
          name = owner.constants(false).find { |constant| constant.to_s.casecmp?(segment.delete('_')) }
          return false unless name

          owner.const_get(name, false)
        end
        true
      end
    end

    # Stands in front of Kernel#require, and so of the one that RubyGems puts there.
    module Guard
      def require(path)
        feature = File.path(path)
        if feature.match?(GUARDED)
          feature = feature.delete_suffix('.rb')
          file = Requires.module_file(feature)
          return file ? super(file) : Requires.shim_feature(feature)
        end
        # It is large, and seldom used by those who ask for it. All that it brings is an autoload, and its own asks for
        # `resolv.rb`, which passes here.
        return false if feature == 'resolv'

        begin
          # A part such as uri/generic opens its library's module, and the autoload would start in the midst of it.
          library = feature[%r{\A\w+(?=/)}]
          require library if LIBRARIES.value?(library) && Object.autoload?(LIBRARIES.key(library))
          super(feature)
        rescue LoadError => e
          retry if e.path == feature && !feature.start_with?('/') && Requires.load_rubygems
          raise
        end
      end
    end

    Kernel.singleton_class.prepend(Guard)
    private_guard = Guard.dup
    private_guard.send(:private, :require)
    Object.include(private_guard)

    provide 'puppet/error', 'puppet/defaults', 'puppet/version', 'puppet/external/pson/common',
            'puppet/external/pson/pure'
  end
end

# Several libraries share this namespace, so it cannot be an autoload of one of them.
module Net
  def self.const_missing(name)
    name.start_with?('HTTP') && require('net/http') ? const_get(name) : super
  end
end

require_relative 'core_extensions'
