# frozen_string_literal: true

# The group type, for the providers that modules add to it.
Puppet::Type.newtype(:group) do
  %i[libuser manages_local_users_and_groups manages_members system_groups]
    .each { |name| feature name, 'Declared by the provider.' }

  newparam(:name)
  %i[allowdupe auth_membership forcelocal system].each do |name|
    newparam(name, boolean: true, parent: Puppet::Parameter::Boolean)
  end

  ensurable do
    defaultvalues
    newvalue(:absent) { provider.delete }
  end

  newproperty(:gid) { munge { |id| Integer(id) } }

  newproperty(:members, array_matching: :all, required_features: :manages_members) do
    def insync?(current)
      return provider.members_insync?(current, @should) if provider.respond_to?(:members_insync?)

      members = current.is_a?(Array) ? current : []
      @resource.auth_membership? ? members.sort == @should.sort : (@should - members).empty?
    end
  end
end
