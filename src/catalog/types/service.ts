import { defaulted, inert, namevar, optional, resourceType, type WantedOf } from './declaration.ts'
import { flag, oneOf, plainName, searchPath, text } from './kinds.ts'

export const serviceType = resourceType({
  name: 'service',
  doc: `A daemon: whether it runs, and whether it starts at boot.

A refresh restarts it if it is running, unless this run has just started it. Under systemd, a unit whose file has
changed is reloaded before it is started or restarted.`,
  example: `service { 'ssh':\n  ensure    => running,\n  enable    => true,\n  subscribe => File['/etc/ssh/sshd_config'],\n}`,
  keys: ['name'],
  providers: {
    systemd: 'The default where systemd is running.',
    debian: 'Init scripts and `update-rc.d`; the default on the Debian family otherwise.',
    redhat: 'Init scripts and `chkconfig`; the default on the Red Hat family otherwise.',
    init: 'Init scripts alone, on other families. It does not manage `enable`.',
    base: 'Only the commands that the resource gives, and the process table. It does not manage `enable`.',
  },
  missingProviders:
    'bsd daemontools freebsd gentoo launchd openbsd openrc openwrt rcng runit service smf src upstart windows'.split(
      ' ',
    ),
  attributes: {
    name: namevar(plainName, 'The name of its unit or init script.'),
    ensure: optional(oneOf(['running', 'stopped'], { true: 'running', false: 'stopped' }), 'Whether it runs.'),
    enable: optional(oneOf(['true', 'false', 'mask']), 'Whether it starts at boot. `mask` is for systemd alone.'),
    start: optional(text, 'A command that starts it.'),
    stop: optional(text, 'A command that stops it.'),
    restart: optional(text, 'A command that restarts it.'),
    status: optional(text, 'A command that succeeds only while it is running.'),
    hasrestart: optional(flag, 'Whether its init script knows `restart`. If not, it is stopped and started.'),
    hasstatus: defaulted(flag, true, 'Whether its init script knows `status`. If not, `pattern` is looked for.'),
    pattern: optional(
      text,
      'A regular expression that finds it in the process table; by default `binary` or its name.',
    ),
    binary: optional(text, 'For the base provider, the daemon to start where there is no `start`.'),
    path: optional(searchPath, 'Where init scripts are looked for.'),
    provider: optional(text, 'The init system.'),
    control: inert('For HP-UX.'),
    flags: inert('For the BSDs.'),
    logonaccount: inert('For Windows.'),
    logonpassword: inert('For Windows.'),
    manifest: inert('For Solaris.'),
    timeout: inert('For Solaris and Windows.'),
  },
})

export type WantedService = WantedOf<typeof serviceType>
