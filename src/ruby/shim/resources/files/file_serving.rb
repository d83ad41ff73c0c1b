# frozen_string_literal: true

module Puppet
  # Reading the files that a `source` names: a module's, a local one, or one on a web server.
  module FileServing
    MAX_REDIRECTS = 10

    # A source that exists.
    class Metadata
      attr_reader :path

      class << self
        def indirection
          self
        end

        def find(source, _options = {})
          return download(URI(source), MAX_REDIRECTS) if source.match?(%r{\Ahttps?://})

          path = local_path(source)
          new(path) if path && File.exist?(path)
        end

        private

        def local_path(source)
          return Bunraku::Bridge.call('types.source_file', source) if source.start_with?('puppet:/')
          return Puppet::Util.uri_unescape(source.sub(%r{\Afile:(//[^/]*)?}, '')) if source.start_with?('file:')
          return source if source.start_with?('/')

          raise Puppet::Error,
                "Cannot read the source #{source}: expected a path, or a file, http or puppet URL"
        end

        def download(uri, redirects)
          answer = Net::HTTP.get_response(uri)
          return new(uri.to_s, answer.body) if answer.is_a?(Net::HTTPSuccess)

          download(uri + answer['location'], redirects - 1) if answer.is_a?(Net::HTTPRedirection) && redirects.positive?
        end
      end

      def initialize(path, body = nil)
        @path = path
        @body = body
      end

      def ftype
        @body ? 'file' : File.ftype(File.realpath(path))
      end

      # Always UTF-8 by name, so that it can be joined with a manifest's text whatever its bytes are.
      def content
        (@body || File.binread(path)).dup.force_encoding(Encoding::UTF_8)
      end
    end

    class Content < Metadata; end
  end
end
