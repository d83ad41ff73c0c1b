// Settings that say where a site is and how its code is read. In a default, `$name` stands for another setting.
import { choice, duration, flag, folders, path, text, type Machine } from './definition.ts'

interface Folders {
  readonly confdir: string
  readonly codedir: string
  readonly vardir: string
  readonly shared: string
}

/** Puppet's own packages and Debian's use different folders. Debian's are used where only they exist. */
function puppetFolders(machine: Machine): Folders {
  const { isRoot, exists } = machine
  const isDebians = !exists('/etc/puppetlabs') && exists('/etc/puppet')
  const shared = isDebians ? '/usr/share/puppet' : '/opt/puppetlabs/puppet'
  if (isRoot && isDebians)
    return { confdir: '/etc/puppet', codedir: '/etc/puppet/code', vardir: '/var/cache/puppet', shared }
  const home = isRoot ? '' : machine.home
  if (isDebians)
    return { confdir: `${home}/.puppet/etc`, codedir: `${home}/.puppet/code`, vardir: `${home}/.puppet/cache`, shared }
  const [etc, opt] = isRoot
    ? ['/etc/puppetlabs', '/opt/puppetlabs']
    : [`${home}/.puppetlabs/etc`, `${home}/.puppetlabs/opt`]
  return { confdir: `${etc}/puppet`, codedir: `${etc}/code`, vardir: `${opt}/puppet/cache`, shared }
}

export const siteSettings = {
  confdir: path('Holds puppet.conf and the global hiera.yaml.', 'DIR', (machine) => puppetFolders(machine).confdir),
  config: path('The settings file.', 'FILE', '$confdir/puppet.conf'),
  codedir: path('Holds the environments and the shared modules.', 'DIR', (machine) => puppetFolders(machine).codedir),
  vardir: path("Puppet's cache, as modules see it.", 'DIR', (machine) => puppetFolders(machine).vardir),
  ssldir: path("Puppet's certificates, as modules see them.", 'DIR', (machine) =>
    puppetFolders(machine).confdir === '/etc/puppet' ? '/var/lib/puppet/ssl' : '$confdir/ssl',
  ),
  environment: text('The environment to use.', 'NAME', 'production'),
  environmentpath: folders('The folders that hold environments.', '$codedir/environments'),
  modulepath: folders("The folders that hold modules, in place of the environment's.", ''),
  basemodulepath: folders(
    'Modules that all environments share.',
    (machine) => `$codedir/modules:${puppetFolders(machine).shared}/modules`,
  ),
  vendormoduledir: folders(
    'Modules that came with an installed Puppet.',
    (machine) => `${puppetFolders(machine).shared}/vendor_modules`,
  ),
  default_manifest: text('The site manifest of an environment that names none.', 'PATH', './manifests'),
  hiera_config: path("The global layer's hiera.yaml.", 'FILE', '$confdir/hiera.yaml'),
  data_binding_terminus: choice("'none' switches Hiera's global layer off.", ['hiera', 'none'], 'hiera'),
  knockout_reach: choice("How far down a knockout reaches; Puppet's reach is 'adjacent'.", ['all', 'adjacent'], 'all'),
  inventory: path("A chef-repo's folder, in place of inventory/ of the inventory_environment.", 'DIR', ''),
  inventory_environment: text('The environment whose releases carry the inventory.', 'NAME', 'production'),
  certname: text("The node's name. By default, its full host name.", 'NAME'),
  node_name_value: text('The name to classify the node by, in place of its certname.', 'NAME'),
  node_terminus: choice("'exec' asks the classifier in external_nodes.", ['plain', 'exec'], 'plain'),
  external_nodes: text('The classifier: a command that is given the name and prints YAML.', 'COMMAND'),
  strict: choice(
    'What to do about doubtful code, such as a string used as a number.',
    ['off', 'warning', 'error'],
    'warning',
  ),
  strict_variables: flag('Make an unknown variable an error.', false),
  include_legacy_facts: flag('Gather the flat facts too, such as osfamily.', true),
  ruby_timeout: duration('How long one fact, function or step of a provider may take in Ruby. 0 sets no limit.', '20m'),
  ruby: text("The Ruby that runs modules' code. By default the one on PATH, or else Puppet's own.", 'PROGRAM'),
  color: choice('Colour the output on a terminal.', ['true', 'ansi', 'false'], 'true'),
  log_level: choice('The least urgent messages to show.', ['debug', 'info', 'notice', 'warning', 'err'], 'notice'),
}
