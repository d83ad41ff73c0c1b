# frozen_string_literal: true

# Describes resource types through the public API alone, so that the shim and Puppet can both run it.
module TypeSurvey
  def self.describe(name)
    type = Puppet::Type.type(name) or raise 'the file defines no such type'
    providers = type.providers.sort.map { |provider| type.provider(provider) }
    naming(type).merge(
      'providers' => providers.to_h { |provider| [provider.name, provider.features.sort] },
      'suitable' => providers.select(&:suitable?).map(&:name)
    )
  rescue StandardError, ScriptError => e
    { 'error' => e.message.lines.first.chomp }
  end

  def self.naming(type)
    {
      'keys' => type.key_attributes,
      'properties' => type.properties.map(&:name),
      'parameters' => type.parameters.sort,
      'patterns' => type.title_patterns.map { |pattern, captures| [pattern.to_s, captures.map(&:first)] }
    }
  end

  def self.json(names)
    JSON.generate(names.to_h { |name| [name, describe(name.to_sym)] })
  end
end

Bunraku::Bridge.handle('survey.json') { |names| TypeSurvey.json(names) } if defined?(Bunraku)
