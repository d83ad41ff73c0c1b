# frozen_string_literal: true

Bunraku::Bridge.handle('facts.load') { |files| Facter.collection.load(files) }

Bunraku::Bridge.handle('facts.resolve') { |name, lightest| Facter.collection.resolve(name, lightest) }

Bunraku::Bridge.handle('facts.ruby') do
  { 'platform' => RUBY_PLATFORM, 'sitedir' => RbConfig::CONFIG['sitelibdir'], 'version' => RUBY_VERSION }.compact
end

Bunraku::Bridge.handle('facts.augeas') do
  require 'augeas'
  Augeas.open(nil, nil, Augeas::NO_MODL_AUTOLOAD) { |augeas| augeas.get('/augeas/version') }
rescue LoadError
  nil
end
