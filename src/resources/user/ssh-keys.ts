import type { Resource } from '../../catalog/catalog.ts'
import type { WantedUser } from '../../catalog/types/accounts.ts'
import { warning } from '../../diagnostics/diagnostic.ts'
import { statOf } from '../../host/pinned-path.ts'
import type { CatalogView } from '../contract.ts'
import { objectionToPurge, parametersOf, undeclared } from '../declared-driver.ts'
import { chunksOf } from '../file/bytes.ts'
import type { Machine } from '../machine.ts'

/** The user controls the file, and must not be able to fill root's memory with it. */
const maxKeyFileBytes = 16 * 1024 * 1024

/** The names by which `ssh_authorized_key` knows the keys of a file: their comments, or else their positions. */
export function keyNames(text: string, path: string): string[] {
  let unnamed = 0
  return text.split('\n').flatMap((line) => {
    const key = /^\s*#/.test(line) ? null : /(?:^|\s)(?:ssh|ecdsa|sk)-\S+\s+AAAA\S+\s*(.*)$/.exec(line.trimEnd())
    return key ? [key[1] || `${path}:unnamed-${++unnamed}`] : []
  })
}

/** A resource that removes it for each key of the user that the catalog does not have. */
export function unmanagedKeys(user: WantedUser, origin: Resource, catalog: CatalogView, machine: Machine): Resource[] {
  const { name, purge_ssh_keys: purge } = user
  if (purge === false || user.ensure === 'absent') return []
  if (!machine.options.drivers?.('ssh_authorized_key')) {
    const message = `User[${name}]: no keys are purged, because no module has the type ssh_authorized_key`
    machine.options.log.report(warning('missing-type', message, origin.at, { help: 'Install sshkeys_core.' }))
    return []
  }
  const objection = objectionToPurge(catalog, 'ssh_authorized_key')
  if (objection) {
    machine.options.log.report(warning('unresolved-value', objection, origin.at))
    return []
  }
  const home = user.home ?? machine.accounts().users.find(name)?.home
  const removals = new Map<string, Resource>()
  for (const written of purge === true ? ['~/.ssh/authorized_keys'] : purge) {
    if (home === undefined && !written.startsWith('/')) continue
    const target = written.replace(/^(~|%h)/, () => home!)
    if (!statOf(target, true)?.isFile()) continue
    const text = Buffer.concat([...chunksOf({ path: target, follow: true }, maxKeyFileBytes)]).toString()
    for (const key of keyNames(text, target)) {
      if (catalog.find('Ssh_authorized_key', key)) continue
      removals.set(
        key,
        undeclared('ssh_authorized_key', key, parametersOf({ ensure: 'absent', user: name, target }), origin),
      )
    }
  }
  return [...removals.values()]
}
