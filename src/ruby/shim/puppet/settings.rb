# frozen_string_literal: true

module Puppet
  # The settings of this run. One that we do not have reads as nil.
  class Settings
    DEFAULTS = {
      name: 'apply', environment: 'production', noop: false, show_diff: false, trace: false, strict: 'warning',
      strict_variables: false, diff: 'diff', diff_args: '-u', default_file_terminus: 'file_server', path: 'none',
      disable_warnings: [], tasks: false, rich_data: true, digest_algorithm: 'sha256', log_level: 'notice',
      server: 'puppet', serverport: 8140, masterport: 8140, modulepath: '', basemodulepath: '', environmentpath: ''
    }.freeze
    SYMBOLIC = %i[strict default_file_terminus].freeze

    # Which program the code runs in.
    RunMode = Struct.new(:command) do
      def name
        %w[agent server].include?(command) ? command.to_sym : :user
      end

      %i[agent server user].each { |mode| define_method(:"#{mode}?") { name == mode } }
      alias_method :master?, :server?
    end

    def initialize(values)
      @values = DEFAULTS.merge(values.transform_keys(&:to_sym))
    end

    def [](name)
      value = @values[name.to_sym]
      SYMBOLIC.include?(name.to_sym) ? value&.to_sym : value
    end

    def []=(name, value)
      @values[name.to_sym] = value
    end

    def value(name, *_environment)
      self[name]
    end

    def include?(name)
      @values.key?(name.to_sym)
    end
    alias valid? include?

    # Puppet creates the folders of these sections here; ours are made by whoever writes to them.
    def use(*_sections); end
  end
end
