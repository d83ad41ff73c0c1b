# frozen_string_literal: true

Puppet::Type.type(:gadget).provide(:special) do
  commands tool: 'gadget-tool'
  defaultfor flavour: /^spec/

  def exists?
    false
  end

  def create
    tool('special', resource[:name], resource[:shelf])
  end
end
