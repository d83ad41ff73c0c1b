# frozen_string_literal: true

Puppet::Type.type(:gadget).provide(:general) do
  commands tool: 'gadget-tool'
  confine flavour: %w[plain special]

  def exists?
    false
  end

  def create
    tool('general', resource[:name], resource[:shelf])
  end
end
