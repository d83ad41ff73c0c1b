# frozen_string_literal: true

require 'puppet/provider/package'

Puppet::Type.type(:package).provide(:shelf, parent: Puppet::Provider::Package) do
  has_feature :versionable

  def self.instances
    %w[old stale].map { |name| new(name: name, ensure: '1') }
  end

  def query; end

  def latest
    '2'
  end

  %w[install update uninstall].each { |action| define_method(action) { notice("did #{action} #{name}") } }
end
