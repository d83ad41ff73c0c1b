# frozen_string_literal: true

# Has an installed Puppet compile each class by itself, in one process, and writes CLASS.json or CLASS.error.
# Usage: puppet_catalogs.rb MODULES FACTS OUT CLASS...
require 'json'
require 'puppet'

modules, facts_file, out, *classes = ARGV
Puppet.initialize_settings(['--log_level', 'err'])
Puppet::Util::Log.newdestination(File::NULL)
environment = Puppet::Node::Environment.create(:production, [modules])
$LOAD_PATH.concat(Dir.glob("#{modules}/*/lib"))
facts = JSON.parse(File.read(facts_file))
certname = facts.fetch('clientcert')
trusted = Puppet::Context::TrustedInformation.new('remote', certname, {})
context = { current_environment: environment, environments: Puppet::Environments::Static.new(environment),
            trusted_information: trusted, rich_data: true }

Puppet.override(context) do
  classes.each do |name|
    node = Puppet::Node.new(certname, environment: environment, classes: [name])
    node.fact_merge(Puppet::Node::Facts.new(certname, Marshal.load(Marshal.dump(facts))))
    node.trusted_data = trusted.to_h
    catalog = Puppet::Parser::Compiler.compile(node).filter(&:virtual?)
    File.write("#{out}/#{name}.json", catalog.to_json(max_nesting: false))
  rescue StandardError, ScriptError, SystemStackError => e
    File.write("#{out}/#{name}.error", e.message)
  end
end
