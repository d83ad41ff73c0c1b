# frozen_string_literal: true

# The parent of providers that manage the gems of some other Ruby.
Puppet::Type.type(:package).provide(:gem, parent: Puppet::Provider::Package) do # rubocop:disable Metrics/BlockLength
  has_feature :versionable, :install_options, :uninstall_options, :targetable
  commands gemcmd: 'gem'

  class << self
    def provider_command
      command(:gemcmd)
    end

    def execute_gem_command(program, arguments, environment = {})
      execute([program, *arguments], failonfail: true, combine: true, custom_environment: environment)
    end

    def gemlist(options)
      arguments = ['list', options[:local] ? '--local' : '--remote',
                   *(['--source', options[:source]] if options[:source])]
      arguments << "^#{Regexp.escape(options[:justme])}$" if options[:justme]
      found = execute_gem_command(options[:command] || provider_command, arguments).scan(/^(\S+) \((.+)\)$/)
      found.map! do |gem, versions|
        { name: gem, ensure: versions.scan(/(?:^|, |: )(\d[^\s,]*)/).flatten, provider: name }
      end
      options[:justme] ? found.first : found
    end

    def instances
      gemlist(local: true).map { |found| new(found) }
    end
  end

  def resource_or_provider_command
    @resource[:command] || self.class.provider_command
  end

  def query
    self.class.gemlist(command: resource_or_provider_command, justme: name, local: true)
  end

  def latest
    self.class.gemlist(command: resource_or_provider_command, justme: name, source: @resource[:source])&.dig(:ensure, 0)
  end

  def install
    source = @resource[:source]
    what = source&.start_with?('/') ? [source] : [*(['--source', source] if source), name]
    version = @resource[:ensure].is_a?(String) ? ['-v', @resource[:ensure]] : []
    options = join_options(@resource[:install_options])
    self.class.execute_gem_command(resource_or_provider_command,
                                   ['install', *options, *version, '--no-document', *what])
  end

  def update
    install
  end

  def uninstall
    options = join_options(@resource[:uninstall_options])
    self.class.execute_gem_command(resource_or_provider_command,
                                   ['uninstall', '--executables', '--all', name, *options])
  end
end
