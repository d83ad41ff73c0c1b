# frozen_string_literal: true

Puppet::Type.type(:widget).provide(:plain) do
  mk_resource_methods

  def self.instances
    %w[old stray].map { |name| new(name: name, ensure: :present, size: 1, colour: :red, labels: %w[a b]) }
  end

  def self.prefetch(resources)
    resources.values.first.note('prefetch', resources.size)
    instances.each { |found| resources[found.name]&.provider = found }
  end

  def exists?
    get(:ensure) == :present
  end

  %w[create destroy flush].each { |step| define_method(step) { resource.note(step) } }
  %w[size colour labels].each { |name| define_method("#{name}=") { |value| resource.note(name, value.inspect) } }
end
