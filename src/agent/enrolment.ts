// The node's own certificate: asked for once, waited for, and renewed before it expires.
import { createPrivateKey, X509Certificate } from 'node:crypto'
import { blocksOf, fingerprintOf } from '../ca/pem.ts'
import { diskFiles, readSource } from '../code/files.ts'
import { error, Problem, problem } from '../diagnostics/diagnostic.ts'
import { removeIfThere } from '../host/atomic-write.ts'
import { Unreachable, type Connection } from './connection.ts'
import type { Context } from './context.ts'
import type { Ssldir } from './ssldir.ts'
import { caRoute, certificatesIn } from './trust.ts'

const plainText = { accept: 'text/plain', headers: { 'content-type': 'text/plain' } }

function saveCertificate(pem: string, ssldir: Ssldir, { certname }: Context): void {
  const [certificate] = certificatesIn(pem)
  if (!certificate) throw new Unreachable('What the server gave as a certificate is not one')
  if (!certificate.checkPrivateKey(ssldir.parse('key', createPrivateKey))) {
    const help = `If this machine replaces another of that name, run 'bunraku ca clean ${certname}' on the server.`
    throw problem(
      'certificate-mismatch',
      `The CA has a certificate for ${certname} with another key than this node's`,
      undefined,
      { help },
    )
  }
  ssldir.write('certificate', pem)
}

async function newRequest(ssldir: Ssldir, { settings, log, certname }: Context): Promise<string> {
  const { makeKey, makeRequest } = await import('../ca/request.ts')
  if (ssldir.read('key') === undefined) {
    log.say('info', `Making a key for ${certname}`)
    ssldir.write('key', await makeKey(settings.get('keylength')))
  }
  const key = ssldir.parse('key', (pem) => createPrivateKey(pem) && pem)
  const attributes = readSource(diskFiles, settings.get('csr_attributes'))
  const request = await makeRequest({ certname, key, altNames: settings.get('dns_alt_names'), attributes })
  ssldir.write('request', request)
  return request
}

export class Unsigned extends Problem {}

/** The request is sent at each attempt, as an operator may have cleaned the last one away. */
export async function enrol(ca: Connection, ssldir: Ssldir, context: Context): Promise<void> {
  const { log, certname } = context
  const body = await newRequest(ssldir, context)
  const asked = await ca.ask({ method: 'PUT', path: `${caRoute}/certificate_request/${certname}`, body, ...plainText })
  const reply = await ca.ask({ path: `${caRoute}/certificate/${certname}`, accept: 'text/plain' })
  if (reply.status === 404) {
    const fingerprint = fingerprintOf(blocksOf('CERTIFICATE REQUEST', body)[0]!)
    const detail =
      asked.status < 300 ? `Its request has the fingerprint ${fingerprint}` : ca.refusal('the request', asked).message
    const help = `Run 'bunraku ca sign ${certname}' on the server. With --waitforcert SECONDS the agent waits for that.`
    const message = `The certificate of ${certname} is not signed yet. ${detail}`
    throw new Unsigned([error('certificate-unsigned', message, undefined, { help })])
  }
  if (reply.status !== 200) throw ca.refusal('the certificate', reply)
  saveCertificate(reply.text, ssldir, context)
  removeIfThere(ssldir.paths.request)
  log.say('notice', `Enrolled as ${certname}`)
}

/** Says whether there is a new certificate. */
export async function renewIfDue(connect: () => Connection, ssldir: Ssldir, context: Context): Promise<boolean> {
  const { validTo } = ssldir.parse('certificate', (pem) => new X509Certificate(pem))
  const margin = context.settings.get('hostcert_renewal_interval')
  if (margin === 0 || Date.parse(validTo) - Date.now() > margin * 1000) return false
  const ca = connect()
  const reply = await ca.ask({ method: 'POST', path: `${caRoute}/certificate_renewal`, body: '', ...plainText })
  if (reply.status !== 200) throw ca.refusal(`to renew a certificate that is valid until ${validTo}`, reply)
  saveCertificate(reply.text, ssldir, context)
  context.log.say('notice', 'Renewed the certificate')
  return true
}
