# frozen_string_literal: true

Bunraku::Bridge.handle('hocon.load') do |path|
  require 'hocon'
  Hocon.parse(File.read(path, encoding: 'bom|utf-8'))
rescue LoadError
  raise Puppet::Error, "#{path} needs Ruby's hocon gem, which is not installed"
rescue StandardError => e
  raise Puppet::Error, "#{path} is not valid HOCON: #{e.message}"
end
