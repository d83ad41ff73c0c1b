# frozen_string_literal: true

module Puppet
  # A module of the environment.
  class Module
    attr_reader :name, :path

    def self.find(name, _environment = nil)
      path = Bunraku::Bridge.call('module.root', name.to_s)
      new(name.to_s, path) if path
    end

    def initialize(name, path)
      @name = name
      @path = path
    end

    def metadata_file
      File.join(path, 'metadata.json')
    end

    def has_metadata?
      File.file?(metadata_file)
    end

    def metadata
      @metadata ||= has_metadata? ? JSON.parse(File.read(metadata_file, encoding: 'bom|utf-8')) : {}
    end

    %w[version author summary license source dependencies].each { |field| define_method(field) { metadata[field] } }

    def forge_name
      metadata['name']&.tr('-', '/')
    end

    { file: 'files', template: 'templates', manifest: 'manifests' }.each do |kind, folder|
      define_method(kind) { |name| File.join(path, folder, *name).then { |file| file if File.exist?(file) } }
    end

    def plugin_directory
      File.join(path, 'lib')
    end

    def to_s
      "Module #{name}(#{path})"
    end
  end
end
