import * as os from 'node:os'
import { puppetVersion } from '../../catalog/report-shapes.ts'
import loadCrypto from '../../values/crypto.cts'
import { Float } from '../../values/value.ts'
import { attempt } from '../machine.ts'
import type { FactGroup, Fields } from './group.ts'

/** The release of Facter whose names and shapes we follow. */
const facterVersion = '4.3.0'

export const settingFacts: FactGroup = {
  names: ['facterversion', 'puppetversion', 'path', 'fips_enabled'],
  read: (machine) => ({
    facterversion: facterVersion,
    puppetversion: puppetVersion,
    path: process.env['PATH'],
    fips_enabled: machine.read('/proc/sys/crypto/fips_enabled') === '1',
  }),
}

export const identityFacts: FactGroup = {
  names: ['identity'],
  legacy: /^(id|gid)$/,
  read(machine) {
    const [uid, gid] = [process.geteuid!(), process.getegid!()]
    const user = attempt(() => os.userInfo().username)
    const local = machine.lines('/etc/group').find((line) => line.split(':')[2] === String(gid))
    const group = (local ?? machine.ask('getent', 'group', String(gid)))?.split(':')[0]
    return { identity: { uid, gid, user, group, privileged: uid === 0 }, id: user, gid: group }
  },
}

export const uptimeFacts: FactGroup = {
  names: ['system_uptime', 'load_averages'],
  legacy: /^uptime(_days|_hours|_seconds)?$/,
  read(machine) {
    const seconds = Math.floor(parseFloat(machine.read('/proc/uptime') ?? String(os.uptime())))
    const [days, hours] = [Math.floor(seconds / 86400), Math.floor(seconds / 3600)]
    const minutes = String(Math.floor(seconds / 60) % 60).padStart(2, '0')
    const uptime = days === 0 ? `${hours}:${minutes} hours` : `${days} ${days === 1 ? 'day' : 'days'}`
    const [one, five, fifteen] = os.loadavg().map((load) => new Float(Number(load.toFixed(2))))
    return {
      system_uptime: { days, hours, seconds, uptime },
      load_averages: { '1m': one, '5m': five, '15m': fifteen },
      uptime,
      uptime_days: days,
      uptime_hours: hours,
      uptime_seconds: seconds,
    }
  },
}

// JavaScript knows a zone's offset but not its abbreviation: it says GMT+1 for CET.
export const timezoneFacts: FactGroup = {
  names: ['timezone'],
  read: (machine) => ({ timezone: machine.ask('date', '+%Z') }),
}

/** The numbers that SSHFP records give to each kind of key. */
const sshAlgorithms = { rsa: 1, dsa: 2, ecdsa: 3, ed25519: 4 }

export const sshFacts: FactGroup = {
  names: ['ssh'],
  legacy: /^(ssh(rsa|dsa|ecdsa|ed25519)key|sshfp_\w+)$/,
  read(machine) {
    const ssh: Record<string, Fields> = {}
    const legacy: Record<string, string> = {}
    for (const [kind, number] of Object.entries(sshAlgorithms)) {
      const files = ['/etc/ssh', '/usr/local/etc/ssh'].map((folder) =>
        machine.read(`${folder}/ssh_host_${kind}_key.pub`),
      )
      const [type, key] = files.find(Boolean)?.split(/\s+/) ?? []
      if (!key) continue
      const [sha1, sha256] = ['sha1', 'sha256'].map(
        (digest, index) =>
          `SSHFP ${number} ${index + 1} ${loadCrypto().createHash(digest).update(key, 'base64').digest('hex')}`,
      )
      ssh[kind] = { type, key, fingerprints: { sha1, sha256 } }
      legacy[`ssh${kind}key`] = key
      legacy[`sshfp_${kind}`] = `${sha1}\n${sha256}`
    }
    return { ssh, ...legacy }
  },
}
