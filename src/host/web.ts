// Fetching from web servers. `fetch` cannot be told to trust the machine's certificate authorities, as Puppet does.
import * as fs from 'node:fs'
import type { IncomingMessage } from 'node:http'
import type { SecureContext } from 'node:tls'

const maxRedirects = 10
const silenceMilliseconds = 600_000
/** Where Debian's and Red Hat's families keep all the authorities that the machine trusts. */
const systemBundles = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt']

let trusted: SecureContext | undefined

async function trust(): Promise<SecureContext> {
  const { createSecureContext, rootCertificates } = await import('node:tls')
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env
  const bundles = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...systemBundles].filter((file) => file && fs.existsSync(file))
  const ca = [...new Set(bundles)].map((file) => fs.readFileSync(file!, 'utf8'))
  return createSecureContext({ ca: ca.length > 0 ? ca : [...rootCertificates] })
}

async function requestOnce(url: URL, method: string): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:'
  const { request } = await (isSecure ? import('node:https') : import('node:http'))
  const security = isSecure ? { secureContext: (trusted ??= await trust()) } : {}
  const headers = { 'accept-encoding': 'identity', 'user-agent': 'bunraku' }
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers, agent: false, timeout: silenceMilliseconds, ...security }, resolve)
    sent.on('timeout', () => sent.destroy(new Error('the server stopped answering')))
    sent.on('error', reject).end()
  })
}

/** Follows redirects. A password in the URL goes only to its own host. The caller reads or destroys the response. */
export async function requestUrl(location: string, method: 'HEAD' | 'GET'): Promise<IncomingMessage> {
  let url = new URL(location)
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    const response = await requestOnce(url, method)
    const { location: next } = response.headers
    if (next === undefined || ![301, 302, 303, 307, 308].includes(response.statusCode!)) return response
    response.destroy()
    url = new URL(next, url)
  }
  throw new Error(`it redirects more than ${maxRedirects} times`)
}
