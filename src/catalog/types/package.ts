import { Hash } from '../../values/hash.ts'
import { defaulted, inert, namevar, optional, resourceType, type WantedOf } from './declaration.ts'
import { flag, listOf, mapped, oneOf, plainName, refused, reveal, text, wordOf, type Kind } from './kinds.ts'

const option: Kind<readonly string[]> = {
  expects: 'a string or a hash',
  read(value) {
    if (!(value instanceof Hash)) return wordOf(value) === undefined ? refused : [wordOf(value)!]
    return [...value].map(([name, setting]) => `${wordOf(name)}=${wordOf(reveal(setting)) ?? ''}`).sort()
  },
}

const options = mapped(listOf(option), (words) => words.flat())

const ensure = mapped(
  listOf(text),
  (states) => (states[0] ? states.map((state) => (state === 'installed' ? 'present' : state)) : refused),
  '`present` (or `installed`), `absent`, `purged`, `latest`, a version, or a range such as `>=1.2 <2`',
)

const described = 'Describes a package, and is not managed.'

export const packageType = resourceType({
  name: 'package',
  doc: `A software package.

What is installed is read once, and again only after something has run that could change it. Two resources may share a
name if they differ in \`provider\` or \`command\`.

With apt, dnf and yum, neighbouring packages that only need installing go to the package manager in one call. If that
fails, each is tried alone in written order, so that the failure lands on the right resource. The call keeps its place
among all other resources, and its packages are reported in written order. Within it the package manager picks the
order, so packages that must be installed in turn need a relationship.

A call ends before any other kind of resource, and before a package that depends on one in the call, has other work or
other options, is noop, has \`apply_if\`, or holds a value that is probed or unresolved. Nothing is shared where a failure
aborts. With dnf and yum it also ends after a package with \`release\`, \`repo\` or \`repository\` in its name, such as
\`epel-release\`, so that the next sees the new repository. If a package of another name adds one, a neighbour that only
that repository has is installed by the second try, but one that an older repository also has comes from there.`,
  example: `package { ['curl', 'jq']:\n  ensure => installed,\n}`,
  keys: ['name', 'command', 'provider'],
  titlePattern: '(?m)(.*)',
  autorequires: 'the files that `source`, `responsefile`, `adminfile` and `command` name',
  providers: {
    apt: 'The default on the Debian family.',
    dpkg: 'Installs the `.deb` file at `source`.',
    dnf: 'The default on the Red Hat family, where it is installed.',
    yum: 'The default on the Red Hat family otherwise.',
    rpm: 'Installs the `.rpm` file or URL at `source`.',
    pip: 'Python packages, through `pip`.',
    pip2: 'Python packages, through `pip2`.',
    pip3: 'Python packages, through `pip3`.',
    gem: 'Ruby gems, through `gem`.',
    puppet_gem: "Ruby gems for the Ruby that runs modules' code.",
  },
  missingProviders: (
    'aix appdmg apple aptitude aptrpm blastwave dnfmodule fink freebsd hpux macports nim openbsd opkg pacman pkg ' +
    'pkgdmg pkgin pkgng pkgutil portage ports portupgrade puppetserver_gem rug sun sunfreeware tdnf up2date urpmi ' +
    'windows zypper'
  ).split(' '),
  attributes: {
    name: namevar(plainName, 'What the package manager calls it.'),
    ensure: defaulted(ensure, ['present'], 'Its state. Of a list, any is accepted and the first is installed.'),
    source: optional(text, 'A package file; for pip a URL, and for gem a file or a repository.'),
    command: optional(text, 'For pip and gem, the path of the program to use.'),
    mark: optional(oneOf(['hold', 'none']), 'For apt and dpkg, whether it is held back from upgrades by others.'),
    install_options: optional(options, 'More arguments for installing. Each pair of a hash becomes `key=value`.'),
    uninstall_options: optional(options, 'More arguments for removing, for gem, pip and rpm.'),
    configfiles: defaulted(oneOf(['keep', 'replace']), 'keep', 'For apt and dpkg, the fate of edited configuration.'),
    responsefile: optional(text, 'For apt, a file of debconf answers to load before installing.'),
    allowcdrom: defaulted(flag, false, 'For apt, allows `cdrom:` sources, which may wait for a disc for ever.'),
    allow_virtual: optional(
      flag,
      'Whether a package that provides the name counts as it. The default is true for dnf, yum and rpm only.',
    ),
    install_only: defaulted(flag, false, 'For dnf, yum and rpm, marks one whose versions are installed side by side.'),
    reinstall_on_refresh: defaulted(flag, false, 'For providers from modules that can, reinstalls it on a refresh.'),
    provider: optional(text, 'The package manager.'),
    adminfile: inert('For Solaris.'),
    enable_only: inert('For the `dnfmodule` provider.'),
    flavor: inert('For OpenBSD and the `dnfmodule` provider.'),
    package_settings: inert('For providers from modules.'),
    category: inert(described),
    description: inert(described),
    instance: inert(described),
    platform: inert(described),
    root: inert(described),
    status: inert(described),
    vendor: inert(described),
  },
  check({ mark, ensure: [state] }) {
    if (mark === undefined || (state !== 'absent' && state !== 'purged')) return undefined
    return { code: 'conflicting-attributes', attribute: 'mark', message: `a package that is ${state} has no mark` }
  },
})

export type WantedPackage = WantedOf<typeof packageType>
