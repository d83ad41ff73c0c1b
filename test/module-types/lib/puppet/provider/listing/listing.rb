# frozen_string_literal: true

require 'puppet/resource_api/simple_provider'

# The provider of `listing`.
class Puppet::Provider::Listing::Listing < Puppet::ResourceApi::SimpleProvider # rubocop:disable Style/ClassAndModuleChildren
  def get(_context)
    %w[old stray].map { |id| { id: id, ensure: 'present', open: true, ports: [1, 2], age: 3 } }
  end

  def canonicalize(_context, resources)
    resources.each { |resource| resource[:ports]&.sort! }
  end

  %w[create update delete].each do |action|
    define_method(action) do |context, id, wanted = {}|
      raise 'it is cursed' if id == 'cursed'

      context.notice("did #{action} #{id} #{wanted.values_at(:open, :ports).compact.inspect}")
    end
  end
end
