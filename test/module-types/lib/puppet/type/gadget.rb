# frozen_string_literal: true

# Has a key of two parts, and providers that need a program.
Puppet::Type.newtype(:gadget) do
  ensurable
  newparam(:name, namevar: true)
  newparam(:shelf, namevar: true) { defaultto 'top' }

  def self.title_patterns
    [[/\A(.+) on (.+)\z/i, [[:name], [:shelf, :upcase.to_proc]]], [/\A(.+)\z/, [[:name]]]]
  end
end
