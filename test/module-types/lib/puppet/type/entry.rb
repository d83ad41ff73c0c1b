# frozen_string_literal: true

require 'puppet/property/ordered_list'

Puppet::Type.newtype(:entry) do
  ensurable
  newparam(:name)
  newproperty(:address)
  newproperty(:target)
  newproperty(:aliases, parent: Puppet::Property::OrderedList) { define_method(:inclusive?) { true } }
end
