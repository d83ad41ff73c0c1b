# frozen_string_literal: true

# The package type, for the providers that modules add to it and for module code that makes a package of its own.
Puppet::Type.newtype(:package) do # rubocop:disable Metrics/BlockLength
  {
    installable: [:install], uninstallable: [:uninstall], upgradeable: %i[update latest], purgeable: [:purge],
    reinstallable: [:reinstall], holdable: %i[hold unhold],
    package_settings: %i[package_settings_insync? package_settings package_settings=]
  }.each { |name, needed| feature name, 'It has these methods.', methods: needed }
  %i[versionable version_ranges install_only install_options uninstall_options disableable supports_flavors
     virtual_packages targetable].each { |name| feature name, 'Declared by the provider.' }

  newparam(:name)
  %i[command source instance status adminfile responsefile category platform root vendor description allowcdrom
     enable_only install_only].each { |name| newparam(name) }
  newparam(:allow_virtual, boolean: true, parent: Puppet::Parameter::Boolean) { defaultto true }
  newparam(:reinstall_on_refresh, boolean: true, parent: Puppet::Parameter::Boolean)
  %i[install_options uninstall_options].each do |name|
    newparam(name, parent: Puppet::Parameter::PackageOptions, required_features: name)
  end

  newparam(:configfiles) do
    newvalues(:keep, :replace)
    defaultto :keep
  end

  newproperty(:ensure, parent: Puppet::Property::Ensure) do
    newvalue(:present) { provider.install }
    newvalue(:absent) { provider.uninstall }
    newvalue(:purged, required_features: :purgeable) { provider.purge }
    newvalue(:disabled, required_features: :disableable) { provider.disable }
    newvalue(:latest, required_features: :upgradeable) { provider.update }
    newvalue(/./, required_features: :versionable) { provider.install }
    aliasvalue(:installed, :present)
    defaultto :present

    def retrieve
      provider.properties[:ensure]
    end

    def property_matches?(current, wanted)
      installed = !%i[absent purged disabled].include?(current)
      case wanted
      when :present then installed
      when :absent then %i[absent purged].include?(current)
      when :latest then installed && [current].flatten.include?(@latest ||= provider.latest)
      else [current].flatten.include?(wanted) || (provider.respond_to?(:insync?) && provider.insync?(current))
      end
    end

    def should_to_s(wanted)
      super(@latest || wanted)
    end
  end

  newproperty(:flavor, required_features: :supports_flavors)

  newproperty(:package_settings, required_features: :package_settings) do
    def insync?(current)
      provider.package_settings_insync?(should, current)
    end
  end

  newproperty(:mark, required_features: :holdable) do
    newvalue(:hold) { provider.hold }
    newvalue(:none) { provider.unhold }

    def retrieve
      provider.properties[:mark]
    end
  end

  autorequire(:file) { %i[responsefile adminfile source command].map { |name| self[name] }.grep(%r{\A/}) }

  def self.provider_hash
    @provider_hash || super.tap { %w[package_providers gem_provider].each { |file| require_relative file } }
  end

  def present?(current)
    !%i[absent purged].include?(current[:ensure])
  end

  def refresh
    wanted = !%i[absent purged disabled].include?(self[:ensure])
    provider.reinstall if wanted && reinstall_on_refresh? && provider.reinstallable?
  end
end
