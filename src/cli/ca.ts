import { X509Certificate } from 'node:crypto'
import { readShortNames } from '../ca/extensions.ts'
import { authorityIn, Registry } from '../ca/registry.ts'
import { allStatuses, statusOf, type CertificateStatus } from '../ca/status.ts'
import { storePlaceNames } from '../code/settings/store.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Store } from '../store/store.ts'
import { isOn, wantsJson, type Command, type Invocation } from './command.ts'
import { harmless } from './plain-text.ts'
import { actionOf, forEachName, withStore } from './store-commands.ts'

type Action = (store: Store, names: readonly string[], invocation: Invocation) => Promise<number>

const headings = { requested: 'Waiting to be signed', signed: 'Signed', revoked: 'Revoked' }

function statusLines(status: CertificateStatus, width: number): string[] {
  const { name, fingerprint, not_after: end, subject_alt_names, extensions } = status
  const others = subject_alt_names.filter((each) => each !== `DNS:${name}`)
  // An autosigning secret is often among them, so the values of others than these are only in the JSON.
  const named = Object.keys(extensions).map((key) =>
    key in status.authorization_extensions ? `${key}=${extensions[key]}` : key,
  )
  const details = [
    end && `${Date.parse(end.replace('UTC', 'Z')) < Date.now() ? 'expired' : 'until'} ${end.slice(0, 10)}`,
    status.confirmed === false && 'unconfirmed',
    others.length > 0 && `also ${others.join(', ')}`,
    named.length > 0 && `with ${named.join(', ')}`,
  ].filter(Boolean)
  const lines = [`  ${name.padEnd(width)}  (SHA256) ${fingerprint}`]
  return (details.length > 0 ? [...lines, `  ${' '.repeat(width)}  ${details.join('; ')}`] : lines).map(harmless)
}

function listing(statuses: readonly CertificateStatus[]): string[] {
  const width = statuses.reduce((widest, { name }) => Math.max(widest, Math.min(name.length, 40)), 0)
  return Object.entries(headings).flatMap(([state, heading]) => {
    const lines = statuses.filter((status) => status.state === state).flatMap((status) => statusLines(status, width))
    return lines.length > 0 ? [`${heading}:`, ...lines] : []
  })
}

const list: Action = async ({ certificates }, names, invocation) => {
  const { flags, settings, terminal } = invocation
  const shortNames = readShortNames(settings.get('trusted_oid_mapping_file'))
  const isAll = isOn(flags, 'all')
  const statuses = names.length > 0 ? [] : await allStatuses(certificates, shortNames, isAll ? undefined : 'requested')
  const code = await forEachName(names, invocation, async (name) => {
    const status = await statusOf(certificates, name, shortNames)
    if (!status) throw problem('no-certificate', `${name} has no certificate, and no request`)
    statuses.push(status)
  })
  const { fingerprint256, validTo } = new X509Certificate((await authorityIn(certificates)).chain)
  const own = isAll
    ? [`The CA, until ${new Date(validTo).toISOString().slice(0, 10)}:`, `  (SHA256) ${fingerprint256}`]
    : []
  const lines = [...own, ...listing(statuses)]
  if (wantsJson(invocation)) terminal.print(JSON.stringify(statuses, undefined, 2))
  else if (lines.length > 0) terminal.print(lines.join('\n'))
  else if (code === 0) terminal.print('No requests are waiting. --all lists the certificates too.')
  return code
}

function change(act: (registry: Registry, name: string) => Promise<string>): Action {
  return (store, names, invocation) => {
    const { settings, terminal } = invocation
    const registry = new Registry({ store, settings, log: terminal })
    return forEachName(names, invocation, async (name) => terminal.print(await act(registry, name)))
  }
}

const signNamed = change(async (registry, name) => {
  const { notAfter } = await registry.sign(name)
  return `Signed the certificate of ${name}, until ${new Date(notAfter).toISOString().slice(0, 10)}`
})

const sign: Action = async (store, names, invocation) => {
  if (names.length > 0) return signNamed(store, names, invocation)
  const waiting = (await store.certificates.requests()).map(({ certname }) => certname)
  if (waiting.length === 0) invocation.terminal.print('No requests are waiting.')
  return signNamed(store, waiting, invocation)
}

const confirm = change(async (registry, name) => {
  const { fingerprint256 } = new X509Certificate((await registry.confirm(name)).pem)
  return `Confirmed the certificate of ${name}, with the fingerprint (SHA256) ${fingerprint256}`
})

const revoke = change(async (registry, name) =>
  (await registry.revoke(name))
    ? `Revoked the certificate of ${name}`
    : `The certificate of ${name} was revoked already`,
)

const clean = change(async (registry, name) => {
  await registry.clean(name)
  return `Cleaned ${name}: it is shut out, and the name can enrol anew`
})

export const caCommand: Command = {
  usage: 'list|sign|confirm|revoke|clean [NAME...] [FLAGS]',
  description: `list shows the requests that wait to be signed, and sign gives them their certificates.
confirm vouches for a certificate that was autosigned by name, which until then has no powers beyond a node's.
revoke shuts a node out, at once. clean does that too, or drops a request, and frees the name for a new one.
Run it as the server's user, with the server's --vardir, --statedir or --database. The server need not be restarted.`,
  examples: [
    ['See who is waiting', 'bunraku ca list'],
    ['Let a node in', 'bunraku ca sign web01.example.com'],
    ['Prepare for a node to be rebuilt', 'bunraku ca clean web01.example.com'],
  ],
  flags: {
    all: { short: 'a', doc: 'With list, the certificates too. With sign, every request that waits.' },
    certname: { placeholder: 'NAME,NAME', doc: 'The names, as `puppetserver ca` takes them.' },
    'render-as': { placeholder: 's|json', doc: 'The format of list.' },
  },
  settings: [...storePlaceNames, 'ca_ttl'],
  section: 'server',

  run(invocation) {
    const { flags, operands } = invocation
    const action = actionOf({ list, sign, confirm, revoke, clean }, invocation)
    const names = [...operands.slice(1), ...(flags.get('certname')?.split(',') ?? [])].map((name) =>
      name.trim().toLowerCase(),
    )
    const isAll = isOn(flags, 'all')
    if (isAll && (names.length > 0 || (action !== list && action !== sign)))
      throw problem('usage', '--all goes with list or sign, in place of names')
    if (!isAll && names.length === 0 && action !== list) throw problem('usage', `ca ${operands[0]} needs a node's name`)
    return withStore(invocation, (store) => action(store, names, invocation))
  },
}
