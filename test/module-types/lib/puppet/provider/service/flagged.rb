# frozen_string_literal: true

Puppet::Type.type(:service).provide(:flagged, parent: :base) do
  def statuscmd
    ['test', name, '=', 'up']
  end

  %w[start stop].each { |action| define_method(action) { notice("did #{action} #{name}") } }
end
