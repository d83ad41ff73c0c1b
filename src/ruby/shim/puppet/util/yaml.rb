# frozen_string_literal: true

module Puppet
  module Util
    # YAML that builds no objects but those allowed.
    module Yaml
      class YamlLoadError < Puppet::Error; end

      def self.safe_load(text, allowed_classes = [], filename = nil)
        YAML.safe_load(text, permitted_classes: allowed_classes, aliases: true, filename: filename) || false
      rescue Psych::Exception => e
        raise YamlLoadError.new(e.message, e)
      end

      def self.safe_load_file(path, allowed_classes = [])
        safe_load(File.read(path, encoding: 'bom|utf-8'), allowed_classes, path)
      end

      def self.dump(value, path)
        Util.replace_file(path, 0o660) { |file| YAML.dump(value, file) }
      end
    end
  end
end
