// What the node believes of its CA: the certificate, taken once, and the list of what it has revoked.
import { X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import { createSecureContext } from 'node:tls'
import { problem } from '../diagnostics/diagnostic.ts'
import { sha256Of } from '../values/sha256.ts'
import { Unreachable, type Connection } from './connection.ts'
import type { Context } from './context.ts'
import { pemBlocks, type Ssldir } from './ssldir.ts'

export const caRoute = '/puppet-ca/v1'

const bare = (fingerprint: string): string => fingerprint.replace(/^\(SHA256\)|[:\s]/gi, '').toLowerCase()

export function certificatesIn(text: string): X509Certificate[] {
  try {
    return pemBlocks(text).map((pem) => new X509Certificate(pem))
  } catch {
    return []
  }
}

/**
 * A fingerprint names the whole file, as Puppet's does, or one certificate in it. Then only that one and those that it
 * has signed are kept, since anybody could have added the rest.
 */
function vouchedFor(bundle: string, fingerprint: string): string {
  if (sha256Of(bundle) === bare(fingerprint)) return bundle
  const all = certificatesIn(bundle)
  const kept = new Set(all.filter((one) => bare(one.fingerprint256) === bare(fingerprint)))
  for (const issuer of kept) for (const one of all) if (one.verify(issuer.publicKey)) kept.add(one)
  const hasRoot = [...kept].some((one) => one.verify(one.publicKey))
  if (hasRoot) return all.filter((one) => kept.has(one)).join('')
  const help = "It is that of the CA's root certificate, or of its whole file. Nothing was saved."
  throw problem(
    'ca-fingerprint',
    `The CA that the server offers does not have the ca_fingerprint ${fingerprint}`,
    undefined,
    { help },
  )
}

/** `unverified` checks nothing of the server, as there is nothing yet to check it with. */
export async function fetchAuthority(unverified: Connection, ssldir: Ssldir, context: Context): Promise<void> {
  const reply = await unverified.ask({ path: `${caRoute}/certificate/ca`, accept: 'text/plain' })
  if (reply.status !== 200) throw unverified.refusal("the CA's certificate", reply)
  const root = certificatesIn(reply.text).at(-1)
  if (!root) throw new Unreachable("What the server gave as the CA's certificate is not one")
  const fingerprint = context.settings.get('ca_fingerprint')
  ssldir.write('ca', fingerprint ? vouchedFor(reply.text, fingerprint) : reply.text)
  if (!fingerprint) context.log.say('notice', `Trusting the CA with the SHA-256 fingerprint ${root.fingerprint256}`)
}

export function isRevocationList(text: string): boolean {
  const crl = pemBlocks(text)
  try {
    createSecureContext({ crl })
    return crl.length > 0
  } catch {
    return false
  }
}

/** In seconds since it was last fetched. One that is dated ahead of the clock may be of any age. */
export function revocationListAge(ssldir: Ssldir): number {
  const age = (Date.now() - fs.statSync(ssldir.paths.crl).mtimeMs) / 1000
  return age < -60 ? Infinity : age
}

export async function fetchRevocationList(ca: Connection, ssldir: Ssldir): Promise<void> {
  const reply = await ca.ask({ path: `${caRoute}/certificate_revocation_list/ca`, accept: 'text/plain' })
  if (reply.status !== 200) throw ca.refusal('the list of revoked certificates', reply)
  if (!isRevocationList(reply.text)) throw new Unreachable('What the server gave as its CRL is not one')
  ssldir.write('crl', reply.text)
}
