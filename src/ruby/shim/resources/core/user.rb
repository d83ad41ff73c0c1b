# frozen_string_literal: true

# The user type, for the providers that modules add to it.
Puppet::Type.newtype(:user) do # rubocop:disable Metrics/BlockLength
  %i[allows_duplicates libuser manages_expiry manages_homedir manages_local_users_and_groups manages_password_age
     manages_password_salt manages_passwords manages_shell system_users]
    .each { |name| feature name, 'Declared by the provider.' }

  newparam(:name)
  %i[allowdupe forcelocal managehome system].each do |name|
    newparam(name, boolean: true, parent: Puppet::Parameter::Boolean)
  end

  newparam(:membership) do
    newvalues(:inclusive, :minimum)
    defaultto :minimum
  end

  ensurable do
    defaultvalues
    newvalue(:absent) { provider.delete }
  end

  %i[home comment].each { |name| newproperty(name) }
  newproperty(:uid) { munge { |id| Integer(id) } }
  newproperty(:groups, parent: Puppet::Property::List)
  newproperty(:shell, required_features: :manages_shell)
  newproperty(:expiry, required_features: :manages_expiry)
  newproperty(:password, required_features: :manages_passwords) { sensitive true }
  %i[password_min_age password_max_age password_warn_days].each do |name|
    newproperty(name, required_features: :manages_password_age) { munge { |days| Integer(days) } }
  end

  newproperty(:gid) do
    munge { |group| group.to_s.match?(/\A\d+\z/) ? group.to_i : group }

    def property_matches?(current, wanted)
      current == wanted || current == Puppet::Util.gid(wanted)
    end
  end

  autorequire(:group) { [self[:gid], *property(:groups)&.shouldorig] }
end
