// A server that speaks just enough of Puppet's protocol, and does whatever a test tells it to.
import * as x509 from '@peculiar/x509'
import { createHash, KeyObject, webcrypto } from 'node:crypto'
import { once } from 'node:events'
import * as https from 'node:https'
import { buffer } from 'node:stream/consumers'

const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }
const day = 86_400_000
const newKeys = () => webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify'])
const pemOf = ({ privateKey }) => KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' })

export const sha256 = (content) => createHash('sha256').update(content).digest('hex')
export const newKey = async () => pemOf(await newKeys())

export async function newAuthority() {
  const keys = await newKeys()
  const notBefore = new Date(Date.now() - day)
  const extensions = [new x509.BasicConstraintsExtension(true, undefined, true)]
  const signing = { issuer: 'CN=Test CA', signingKey: keys.privateKey, signingAlgorithm }
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name: signing.issuer,
    keys,
    signingAlgorithm,
    notBefore,
    extensions,
  })
  let serial = 10
  const issue = (subject, publicKey, days = 365) =>
    x509.X509CertificateGenerator.create({
      ...signing,
      serialNumber: String(serial++),
      subject,
      publicKey,
      notBefore,
      notAfter: new Date(Date.now() + days * day),
    })
  const serverKeys = await newKeys()
  const server = await issue('CN=localhost', serverKeys.publicKey)
  async function crl({ revoked = false, days = 30 } = {}) {
    const entries = revoked ? [{ serialNumber: server.serialNumber, reason: 1 }] : []
    const dates = { thisUpdate: new Date(Date.now() - 9 * day), nextUpdate: new Date(Date.now() + days * day) }
    return x509.PemConverter.encode(
      (await x509.X509CrlGenerator.create({ ...signing, ...dates, entries })).rawData,
      'X509 CRL',
    )
  }
  return { pem: `${root}\n`, issue, crl, tls: { cert: String(server), key: pemOf(serverKeys) } }
}

const authority = await newAuthority()

/** In `files`, a string is a file, `{ link }` a link and `{ text, mode }` a file with a mode. */
function metadataOf(file, name) {
  if (file === undefined) return { relative_path: name, type: 'directory', mode: 0o755 }
  if (typeof file.link === 'string') return { relative_path: name, type: 'link', destination: file.link }
  const checksum = { type: 'sha256', value: `{sha256}${sha256(file.text ?? file)}` }
  return {
    relative_path: name,
    type: 'file',
    mode: file.mode ?? 0o644,
    owner: process.getuid(),
    group: process.getgid(),
    checksum,
  }
}

export function listingOf(files, path) {
  if (path in files) return [metadataOf(files[path], '.')]
  const names = Object.keys(files).flatMap((name) => (name.startsWith(`${path}/`) ? name.slice(path.length + 1) : []))
  const folders = names.flatMap((name) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)))
  const exists = names.length > 0 || path.startsWith('plugin')
  return exists
    ? [...new Set(['.', ...folders, ...names])].map((name) => metadataOf(files[`${path}/${name}`], name))
    : []
}

export class MockServer {
  authority = authority
  requests = []
  reports = []
  connections = 0
  backups = new Map()
  /** As Puppet's server, it knows nothing of releases. */
  isPuppet = false
  signs = true
  certificateDays = 365
  assigned = undefined
  /** May answer `[status, body, headers]` in the server's place. */
  intercept = () => undefined
  #releases = []
  #certificates = new Map()

  /** `resources` are `[type, title, parameters]`. */
  deploy(resources, files = {}, fields = {}) {
    this.#releases.push({ id: `release${this.#releases.length + 1}`, resources, files, fields })
  }

  async start() {
    const options = { ...authority.tls, ca: authority.pem, requestCert: true, rejectUnauthorized: false }
    this.server = https.createServer(options, async (request, response) => {
      const url = new URL(request.url, 'https://localhost')
      const [, , , route, ...rest] = url.pathname.split('/').map(decodeURIComponent)
      const body = String(await buffer(request))
      const asked = {
        method: request.method,
        route,
        path: rest.join('/'),
        query: url.searchParams,
        body,
        socket: request.socket,
      }
      this.requests.push(asked)
      const [status, content = '', headers] = (await this.intercept(asked)) ?? (await this.#answer(asked))
      response.writeHead(status, { ...(!this.isPuppet && { 'x-bunraku-version': '1' }), ...headers })
      response.end(typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content))
    })
    this.server.on('secureConnection', () => this.connections++)
    await once(this.server.listen(this.port ?? 0, '127.0.0.1'), 'listening')
    this.port = this.server.address().port
    return this
  }

  stop() {
    this.server.close()
    this.server.closeAllConnections()
  }

  /** The routes that were asked since the last call. */
  asked() {
    this.connections = 0
    return this.requests.splice(0).map(({ route }) => route)
  }

  async #answer(asked) {
    const { route, path, body, socket } = asked
    if (route === 'certificate' && path === 'ca') return [200, authority.pem]
    if (route === 'certificate_revocation_list') return [200, await authority.crl(this.crl)]
    if (route === 'certificate')
      return this.signs && this.#certificates.has(path) ? [200, this.#certificates.get(path)] : [404]
    if (route === 'certificate_request') {
      const { subject, publicKey } = new x509.Pkcs10CertificateRequest(body)
      if (!this.#certificates.has(path))
        this.#certificates.set(path, String(await authority.issue(subject, publicKey, this.certificateDays)))
      return [200]
    }
    if (!socket.authorized) return [403, 'Forbidden']
    if (route !== 'certificate_renewal') return this.#answerNode(asked)
    const { subject, publicKey } = new x509.X509Certificate(socket.getPeerCertificate().raw)
    return [200, String(await authority.issue(subject, publicKey))]
  }

  #answerNode({ method, route, path, query, body }) {
    const form = new URLSearchParams(route === 'catalog' ? body : query)
    const environment = this.assigned ?? form.get('environment')
    const { id, resources, files, fields } =
      this.#releases.find((one) => one.id === form.get('code_id')) ?? this.#releases.at(-1)
    const named = this.isPuppet ? {} : { 'x-bunraku-release': id }
    const listing = listingOf(files, path)
    if (route === 'node') return [200, { name: path, environment }]
    if (route === 'file_metadatas' && listing.length > 0) return [200, listing, named]
    if (route === 'file_metadata' && listing.length > 0) return [200, listing[0], named]
    if (route === 'file_content' && path in files) return [200, files[path].text ?? files[path]]
    if (route === 'report') this.reports.push(JSON.parse(body))
    if (route === 'file_bucket_file' && method === 'PUT') this.backups.set(path, body)
    if (method === 'PUT') return [200, {}]
    if (route !== 'catalog') return [404, { message: 'Not found' }]
    this.facts = JSON.parse(decodeURIComponent(form.get('facts'))).values
    const declared = resources.map(([type, title, parameters], index) => ({
      type,
      title,
      parameters,
      kind: 'compilable_type',
      file: 'site.pp',
      line: index + 1,
    }))
    return [
      200,
      { name: path, environment, version: id, code_id: this.isPuppet ? null : id, resources: declared, ...fields },
    ]
  }
}
