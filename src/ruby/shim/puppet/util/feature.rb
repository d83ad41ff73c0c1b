# frozen_string_literal: true

module Puppet
  module Util
    # Answers `Puppet.features.name?`: from a module's puppet/feature/name.rb, or from what is built in.
    class Feature
      LIBRARIES = {
        augeas: 'augeas', hocon: 'hocon', ldap: 'ldap', libshadow: 'shadow', msgpack: 'msgpack', selinux: 'selinux',
        ssh: 'net/ssh', syslog: 'syslog', zlib: 'zlib', json: 'json', rubygems: 'rubygems'
      }.freeze

      def initialize(folder)
        @folder = folder
        @tests = {}
        @present = {}
        add(:posix) { true }
        add(:root) { Process.euid.zero? }
        LIBRARIES.each { |name, library| add(name, libs: library) }
      end

      def add(name, options = {}, &test)
        @present.delete(name.to_sym)
        @tests[name.to_sym] = test || proc { Array(options[:libs]).each { |library| require library } }
      end

      # Only a yes is kept, since the run may yet install what a feature needs.
      def method_missing(name, *)
        return super unless respond_to_missing?(name)

        feature = name.to_s.chop.to_sym
        @present[feature] ||= present?(feature)
      end

      def respond_to_missing?(name, _include_private = false)
        name.end_with?('?')
      end

      private

      def present?(feature)
        file = Bunraku::Requires.module_file("#{@folder}/#{feature}")
        require file if file
        ::Gem.clear_paths if defined?(::Gem) && @tests.key?(feature)
        @tests[feature]&.call ? true : false
      rescue StandardError, ScriptError => e
        Puppet.debug("The feature #{feature} is missing: #{e.message}")
        false
      end
    end
  end
end
