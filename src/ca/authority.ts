// The CA as a server uses it: made or taken over at start, and then asked about each client.
import { X509Certificate, type KeyObject } from 'node:crypto'
import * as path from 'node:path'
import type { TLSSocket } from 'node:tls'
import { problem, Problem, warning } from '../diagnostics/diagnostic.ts'
import { encodedArc, extensionValues, readShortNames, type ShortNames } from './extensions.ts'
import { day, makeAuthority, parseCertificate } from './issuer.ts'
import { makeEllipticKey } from './keys.ts'
import { checkCertname, commonNameOf, serialOf } from './names.ts'
import { isFit, ownNames, readOwn, saveOwn } from './own-certificate.ts'
import { PuppetFolder } from './puppet-folder.ts'
import { authorityIn, Registry, type RegistryOptions } from './registry.ts'
import { currentLists, synchronise } from './takeover.ts'

export interface AuthorityOptions extends RegistryOptions {
  /** The server's. */
  readonly certname: string
}

/** As `https.createServer` takes them. */
export interface TlsIdentity {
  readonly key: string
  readonly cert: string
  readonly ca: string
}

/** The holder of a certificate that this CA signed. */
export interface Client {
  readonly certname: string
  readonly serial: string
  readonly notAfter: number
  /** The certificate's, by short name. */
  readonly extensions: Readonly<Record<string, string>>
  /** As PEM. */
  readonly certificate: string
}

/** Gives the store a CA: Puppet's if `cadir` has one, else a new one. */
export async function establish({ store, settings, log }: RegistryOptions, name: string): Promise<void> {
  const now = store.database.now()
  const folder = settings.get('cadir') === '' ? undefined : new PuppetFolder(settings.get('cadir'))
  const isNeeded = !folder?.identity() && !(await store.certificates.authority())
  const made = isNeeded ? await makeAuthority(name, now) : undefined
  await store.certificates.change(async (writer) => {
    // Another process may have been quicker.
    if (made && !(await writer.authority())) {
      await writer.saveAuthority(made)
      log.say(
        'notice',
        `Made a new CA, with the fingerprint (SHA256) ${new X509Certificate(made.chain).fingerprint256}`,
      )
    }
    if (folder) return synchronise(writer, folder, log, now)
    const authority = await authorityIn(writer)
    await writer.saveAuthority({
      ...authority,
      cadir: null,
      crls: await currentLists(writer, authority, undefined, now),
    })
  })
}

export class Authority {
  readonly registry: Registry
  readonly shortNames: ShortNames
  tls: TlsIdentity = { key: '', cert: '', ca: '' }
  private readonly names: readonly string[]
  private readonly clients = new WeakMap<TLSSocket, Promise<Client | undefined>>()
  private signer: KeyObject | undefined

  constructor(readonly options: AuthorityOptions) {
    const { settings, certname } = options
    checkCertname(certname)
    if (settings.get('ca_ttl') === 0) throw problem('bad-setting', 'ca_ttl must be more than 0')
    this.registry = new Registry(options)
    this.shortNames = readShortNames(settings.get('trusted_oid_mapping_file'))
    this.names = ownNames(certname, settings.get('dns_alt_names'))
  }

  /** It asks the store each time, so it knows at once what another process has revoked. */
  isRevoked(serial: string): Promise<boolean> {
    return this.options.store.certificates.isRevoked(serialOf(serial))
  }

  /** Undefined for a stranger, and for a certificate that has expired or been revoked, even since the handshake. */
  async clientOf(socket: TLSSocket): Promise<Client | undefined> {
    if (!this.clients.has(socket)) this.clients.set(socket, this.identify(socket))
    // A connection that was made while the store was down must work once it is back.
    const client = await this.clients.get(socket)!.catch((error: unknown) => {
      this.clients.delete(socket)
      throw error
    })
    const isValid =
      client && client.notAfter > this.options.store.database.now() && !(await this.isRevoked(client.serial))
    return isValid ? client : undefined
  }

  /** `$trusted['extensions']`. */
  extensionsOf(certificate: X509Certificate): Readonly<Record<string, string>> {
    // Most have none, and parsing one costs more than its handshake.
    if (!certificate.raw.includes(encodedArc)) return {}
    return extensionValues(parseCertificate(certificate.toString()).extensions, this.shortNames)
  }

  /**
   * For a server to call now and then. It catches up with `cadir`, and renews the server's certificate when that is due.
   * True if `tls` has changed.
   */
  async renewOwn(): Promise<boolean> {
    try {
      await this.establish()
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      for (const fault of error.diagnostics) this.options.log.report({ ...fault, severity: 'warning' })
    }
    return this.loadOwn()
  }

  async open(): Promise<void> {
    await this.establish()
    await this.loadOwn()
  }

  private async identify(socket: TLSSocket): Promise<Client | undefined> {
    // Node's `getPeerX509Certificate` leaks 4 kB a call. A closed socket has no certificate, nor has a stranger's
    // resumed session, which counts as authorised.
    const raw: Buffer | undefined = socket.authorized ? socket.getPeerCertificate()?.raw : undefined
    const certificate = raw && new X509Certificate(raw)
    // Under an intermediate CA, TLS also trusts whatever the CAs above it sign, and those are not our nodes.
    if (!certificate || certificate.ca || !certificate.verify(this.signer!)) return undefined
    const certname = commonNameOf(certificate)
    if (certname === undefined) return undefined
    const record = {
      certname,
      serial: serialOf(certificate.serialNumber),
      notAfter: Date.parse(certificate.validTo),
      pem: certificate.toString(),
    }
    await this.registry.recognise(record)
    const { pem, ...rest } = record
    return { ...rest, extensions: this.extensionsOf(certificate), certificate: pem }
  }

  private establish(): Promise<void> {
    const { settings, certname } = this.options
    return establish(this.options, settings.get('ca_name') || `Puppet CA: ${certname}`.slice(0, 64))
  }

  private async loadOwn(): Promise<boolean> {
    const { store, settings, log, certname } = this.options
    const now = store.database.now()
    const { chain } = await authorityIn(store.certificates)
    const file = path.join(settings.get('statedir'), 'store', 'server.pem')
    let own = readOwn(file, chain)
    const serial = own && serialOf(new X509Certificate(own.certificate).serialNumber)
    // A store that was restored may not know the serial, and would give it out again.
    const isKnown = serial !== undefined && (await store.certificates.knows(serial)) && !(await this.isRevoked(serial))
    if (!own || !isKnown || !isFit(own, this.names, now)) {
      const key = await makeEllipticKey()
      saveOwn(file, { key, certificate: await this.registry.issueForServer(certname, key, this.names) })
      own = readOwn(file, chain)!
      log.say('info', `Issued the server's certificate, for ${this.names.join(', ')}`)
    }
    const end = new Date(new X509Certificate(chain).validTo)
    if (end.getTime() - now < 90 * day)
      log.report(
        warning(
          'ca-expiring',
          `The CA's certificate ends on ${end.toISOString().slice(0, 10)}, and no node can connect after that`,
        ),
      )
    const before = this.tls
    this.signer = new X509Certificate(chain).publicKey
    this.tls = { key: own.key, cert: own.certificate, ca: chain }
    return before.cert !== this.tls.cert || before.ca !== chain
  }
}

export async function openAuthority(options: AuthorityOptions): Promise<Authority> {
  const authority = new Authority(options)
  await authority.open()
  return authority
}
