# frozen_string_literal: true

require 'puppet/resource_api'

Puppet::ResourceApi.register_type(
  name: 'listing',
  desc: 'Says what it is asked to do.',
  features: ['canonicalize'],
  attributes: {
    ensure: { type: 'Enum[present, absent]', desc: 'Whether it is there.', default: 'present' },
    id: { type: 'String', desc: 'Its name.', behaviour: :namevar },
    open: { type: 'Boolean', desc: 'Whether it is open.', default: false },
    ports: { type: 'Optional[Array[Integer]]', desc: 'Its ports.' },
    age: { type: 'Integer', desc: 'Its age.', behaviour: :read_only }
  }
)
