import { defaulted, inert, namevar, optional, resourceType, type WantedOf } from './declaration.ts'
import { Refusal, account, either, flag, listOf, mapped, matching, oneOf, plainName } from './kinds.ts'
import { text, wholeNumber } from './kinds.ts'

const groupName = mapped(
  text,
  (name) => {
    if (name.includes(',')) return new Refusal('Give several groups as a list, without commas.')
    return /^\d*$/.test(name) ? new Refusal('Give each group by its name.') : name
  },
  'the name of a group',
)

const id = either(wholeNumber(0), oneOf(['absent']), 'a whole number')
const days = either(wholeNumber(-1), oneOf(['absent']), 'a number of days, or -1 for no limit')
const local = 'Looks only at the files in `/etc`, whatever a directory service knows of the name.'

export const userType = resourceType({
  name: 'user',
  doc: 'A local user account.',
  example: `user { 'ada':\n  ensure     => present,\n  groups     => ['adm'],\n  shell      => '/bin/bash',\n  managehome => true,\n}`,
  keys: ['name'],
  autorequires: 'the groups that `gid` and `groups` name',
  providers: { useradd: '`useradd`, `usermod`, `userdel`, `chage` and `chpasswd`.' },
  missingProviders: 'aix directoryservice hpuxuseradd ldap openbsd pw user_role_add windows_adsi'.split(' '),
  attributes: {
    name: namevar(plainName, 'The login name.'),
    ensure: optional(
      oneOf(['present', 'absent']),
      'Whether it exists. When unset, it is created if anything is managed.',
    ),
    uid: optional(id, 'Its number. The system picks one when this is unset.'),
    gid: optional(listOf(account), 'Its primary group. Of a list, any is accepted and the first that exists is set.'),
    groups: optional(listOf(groupName), 'Its other groups.'),
    membership: defaulted(oneOf(['minimum', 'inclusive']), 'minimum', '`inclusive` takes it out of unlisted groups.'),
    comment: optional(text, 'Its full name or description.'),
    home: optional(text, 'Its home folder. Changing this moves nothing.'),
    managehome: defaulted(flag, false, 'Makes the home folder with the account, and removes it with the account.'),
    shell: optional(text, 'Its login shell, which must exist.'),
    system: defaulted(flag, false, 'Creates it as a system account, with a low number.'),
    allowdupe: defaulted(flag, false, 'Allows a number that another user has.'),
    password: {
      ...optional(
        matching('a password hash, without colons or line breaks', /^[^:\n]*$/),
        'The hash, as in `/etc/shadow`. It is never shown, and never appears on a command line.',
      ),
      secret: true,
    },
    password_min_age: optional(days, 'How long a password must be kept.'),
    password_max_age: optional(days, 'How long a password may be kept.'),
    password_warn_days: optional(days, 'How long before a password expires the user is warned.'),
    expiry: optional(
      matching('a date such as `2030-12-31`, or `absent`', /^(absent|\d{4}-\d\d-\d\d)$/),
      'The day on which the account is closed.',
    ),
    purge_ssh_keys: defaulted(
      either(
        flag,
        listOf(matching('a path', /^(\/|~\/|%h\/)/)),
        '`true`, `false`, or paths that start with `/`, `~/` or `%h/`',
      ),
      false,
      'Removes the keys that no `ssh_authorized_key` manages, from `~/.ssh/authorized_keys` or from these files. ' +
        'It needs the `sshkeys_core` module.',
    ),
    forcelocal: defaulted(flag, false, local),
    provider: optional(text, 'What carries it out.'),
    attributes: inert('For AIX.'),
    attribute_membership: inert('For AIX.'),
    ia_load_module: inert('For AIX.'),
    auths: inert('For Solaris.'),
    auth_membership: inert('For Solaris.'),
    keys: inert('For Solaris.'),
    key_membership: inert('For Solaris.'),
    profiles: inert('For Solaris.'),
    profile_membership: inert('For Solaris.'),
    project: inert('For Solaris.'),
    roles: inert('For Solaris and Windows.'),
    role_membership: inert('For Solaris and Windows.'),
    iterations: inert('For macOS.'),
    salt: inert('For macOS.'),
    loginclass: inert('For OpenBSD.'),
  },
})

export const groupType = resourceType({
  name: 'group',
  doc: 'A local group.',
  example: `group { 'deploy':\n  ensure => present,\n  gid    => 2000,\n}`,
  keys: ['name'],
  providers: { groupadd: '`groupadd`, `groupmod`, `groupdel` and `gpasswd`.' },
  missingProviders: 'aix directoryservice ldap pw windows_adsi'.split(' '),
  attributes: {
    name: namevar(plainName, 'Its name.'),
    ensure: optional(
      oneOf(['present', 'absent']),
      'Whether it exists. When unset, it is created if anything is managed.',
    ),
    gid: optional(id, 'Its number. The system picks one when this is unset.'),
    system: defaulted(flag, false, 'Creates it as a system group, with a low number.'),
    allowdupe: defaulted(flag, false, 'Allows a number that another group has.'),
    members: optional(
      listOf(plainName),
      'Users who belong to it, as far as they exist. Puppet ignores this where libuser is not installed.',
    ),
    auth_membership: defaulted(flag, false, 'When true, members that are not listed are taken out.'),
    forcelocal: defaulted(flag, false, local),
    provider: optional(text, 'What carries it out.'),
    attributes: inert('For AIX.'),
    attribute_membership: inert('For AIX.'),
    ia_load_module: inert('For AIX.'),
  },
})

export type WantedUser = WantedOf<typeof userType>
export type WantedGroup = WantedOf<typeof groupType>
