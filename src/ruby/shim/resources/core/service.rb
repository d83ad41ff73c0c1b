# frozen_string_literal: true

# The service type, for the providers that modules add to it and for module code that makes a service of its own.
# rubocop:disable Lint/BooleanSymbol -- providers answer with these symbols
Puppet::Type.newtype(:service) do # rubocop:disable Metrics/BlockLength
  feature :refreshable, 'It can restart a service.', methods: [:restart]
  feature :enableable, 'It can have a service start at boot.', methods: %i[enable disable enabled?]
  feature :maskable, 'It can mask a service.', methods: [:mask]
  %i[delayed_startable manual_startable controllable flaggable configurable_timeout manages_logon_credentials]
    .each { |name| feature name, 'Declared by the provider.' }

  newparam(:name)
  %i[binary path restart start status stop control manifest timeout logonpassword].each { |name| newparam(name) }
  newparam(:pattern) { defaultto { @resource[:binary] || @resource[:name] } }
  newparam(:hasrestart) { newvalues(:true, :false) }

  newparam(:hasstatus) do
    newvalues(:true, :false)
    defaultto :true
  end

  newproperty(:ensure) do
    newvalue(:stopped) { provider.stop }
    newvalue(:running) { provider.start }
    aliasvalue(:false, :stopped)
    aliasvalue(:true, :running)

    def retrieve
      provider.status
    end

    # A change of `ensure` is a turn's only change, so the others are made with it.
    def sync
      super
      (@resource.properties - [self]).each { |other| other.sync unless other.safe_insync?(other.retrieve) }
      @resource.just_started = should == :running
    end
  end

  newproperty(:enable, required_features: :enableable) do
    newvalue(:true) { provider.enable }
    newvalue(:false) { provider.disable }
    newvalue(:mask, required_features: :maskable) { provider.mask }
    newvalue(:manual) { provider.manual_start }
    newvalue(:delayed) { provider.delayed_start }

    def retrieve
      provider.enabled?
    end

    def insync?(current)
      provider.respond_to?(:enabled_insync?) ? provider.enabled_insync?(current) : super
    end
  end

  newproperty(:flags, required_features: :flaggable)
  newproperty(:logonaccount, required_features: :manages_logon_credentials)

  attr_accessor :just_started

  def self.provider_hash
    @provider_hash || super.tap { require_relative 'service_providers' }
  end

  def self.needs_ensure_retrieved
    false
  end

  def refresh
    provider.restart if !just_started && provider.status == :running
  end
end
# rubocop:enable Lint/BooleanSymbol
