# frozen_string_literal: true

module Puppet
  module Util
    # What the code runs on.
    module Platform
      module_function

      def windows?
        !File::ALT_SEPARATOR.nil?
      end

      def solaris?
        RUBY_PLATFORM.include?('solaris')
      end

      def jruby?
        RUBY_PLATFORM == 'java'
      end

      def default_paths
        %w[/usr/sbin /sbin]
      end
    end
  end
end
