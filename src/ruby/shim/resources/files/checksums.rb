# frozen_string_literal: true

module Puppet
  module Util
    # Digests of text and of files, and the `{kind}digest` form in which they are written.
    module Checksums
      WRITTEN = /\A\{(\w{3,10})\}(\S+)/.freeze

      module_function

      %w[md5 sha1 sha256 sha384 sha512].each do |kind|
        define_method(kind) { |text| Digest.const_get(kind.upcase).hexdigest(text) }
        define_method("#{kind}_file") { |path| Digest.const_get(kind.upcase).file(path).hexdigest }
      end

      def checksum?(text)
        text.is_a?(String) && text.match?(WRITTEN)
      end

      def sumtype(text)
        text[WRITTEN, 1]
      end

      def sumdata(text)
        text[WRITTEN, 2]
      end
    end
  end
end
