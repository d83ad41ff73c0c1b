# frozen_string_literal: true

# How a type names its resources. Its providers are not loaded for this.
Bunraku::Bridge.handle('types.describe') do |name, file|
  require file if file && !Bunraku::Resources::Registry::TYPES.key?(name.to_sym)
  type = Puppet::Type.type(name) or raise Puppet::Error, "#{file} does not define the resource type '#{name}'"
  patterns = type.title_patterns.map do |pattern, captures|
    [pattern.options.anybits?(7) ? pattern.to_s : pattern.source, captures.map { |capture| Array(capture).first }]
  end
  [type.key_attributes, type.validproperties | type.parameters, patterns, type.isomorphic? != false]
end

Bunraku::Bridge.handle('types.docs') do |name|
  type = Puppet::Type.type(name)
  [type.doc.to_s, (type.validproperties | type.parameters).to_h { |one| [one, type.attrclass(one).doc.to_s] }]
end

run = nil
Bunraku::Bridge.handle('types.begin') do
  run = Bunraku::Resources::Run.new
  nil
end

%w[prepare relations generate unsuitable expand plan next_difference sync flush refresh current instances
   finish].each do |step|
  Bunraku::Bridge.handle("types.#{step}") do |*arguments|
    run.catalog.age
    run.public_send(step, *arguments)
  rescue StandardError, ScriptError => e
    scrubbed = Bunraku::Resources::Secrets.scrub(e.message)
    raise scrubbed == e.message ? e : Puppet::Error.new(scrubbed).tap { |error| error.set_backtrace(e.backtrace) }
  end
end
