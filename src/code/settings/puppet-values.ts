// Settings of Puppet's that we do not act on, but that manifests and modules read to find Puppet's own files.

const defaults: Readonly<Record<string, string>> = {
  server: 'puppet',
  serverport: '8140',
  masterport: '8140',
  ca_server: '$server',
  report_server: '$server',
  user: 'puppet',
  group: 'puppet',
  runinterval: '1800',
  reports: 'store',
  diff: 'diff',
  digest_algorithm: 'sha256',
  storeconfigs_backend: 'puppetdb',
  autosign: '$confdir/autosign.conf',
  certdir: '$ssldir/certs',
  privatekeydir: '$ssldir/private_keys',
  publickeydir: '$ssldir/public_keys',
  localcacert: '$certdir/ca.pem',
  hostcert: '$certdir/$certname.pem',
  hostprivkey: '$privatekeydir/$certname.pem',
  hostpubkey: '$publickeydir/$certname.pem',
  hostcrl: '$ssldir/crl.pem',
  libdir: '$vardir/lib',
  plugindest: '$libdir',
  pluginfactdest: '$vardir/facts.d',
  publicdir: '$vardir/public',
  bucketdir: '$vardir/bucket',
  reportdir: '$vardir/reports',
  yamldir: '$vardir/yaml',
  classfile: '$vardir/state/classes.txt',
}

/**
 * Their values: from `written` where puppet.conf or a flag has one, else Puppet's default. `ours` are the settings
 * that they may refer to.
 */
export function puppetValues(
  written: ReadonlyMap<string, string>,
  ours: Readonly<Record<string, unknown>>,
): Record<string, string> {
  const isDebians = ours['confdir'] === '/etc/puppet'
  const logdir = isDebians ? '/var/log/puppet' : '/var/log/puppetlabs/puppet'
  const texts = new Map([
    ...Object.entries({ ...defaults, logdir, rundir: isDebians ? '/run/puppet' : '/var/run/puppetlabs' }),
    ...written,
  ])
  const expand = (text: string, open: readonly string[]): string =>
    text.replace(/\$(\w+)/g, (whole, name: string) => {
      if (Object.hasOwn(ours, name)) return String(ours[name])
      return texts.has(name) && !open.includes(name) ? expand(texts.get(name)!, [...open, name]) : whole
    })
  return Object.fromEntries([...texts].map(([name, text]) => [name, expand(text, [name])]))
}
