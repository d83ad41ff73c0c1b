// The server's own key and certificate. They are one file, so that they are always replaced together.
import { createPrivateKey, X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { writeAtomically } from '../host/atomic-write.ts'
import { backdating, parseCertificate } from './issuer.ts'
import { altNameOf, altNamesExtension, altNamesIn } from './names.ts'

export interface OwnCertificate {
  readonly key: string
  readonly certificate: string
}

/** As in Puppet, a server with no other names answers to `puppet`. */
export function ownNames(certname: string, written: readonly string[]): string[] {
  const domain = /\.(.+)/.exec(certname)?.[1]
  const others = written.length > 0 ? written : ['puppet', ...(domain ? [`puppet.${domain}`] : [])]
  // Read back, so that addresses are spelt as they will be in a certificate.
  return altNamesIn([altNamesExtension([certname, ...others].map(altNameOf))])
}

/** Undefined where there is none that this CA signed. A damaged one is simply made again. */
export function readOwn(file: string, chain: string): OwnCertificate | undefined {
  try {
    const text = fs.readFileSync(file, 'utf8')
    const [key, certificate] = [createPrivateKey(text), new X509Certificate(text)]
    if (!certificate.checkPrivateKey(key) || !certificate.verify(new X509Certificate(chain).publicKey)) return undefined
    return { key: key.export({ type: 'pkcs8', format: 'pem' }).toString(), certificate: certificate.toString() }
  } catch {
    return undefined
  }
}

export function saveOwn(file: string, { key, certificate }: OwnCertificate): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  writeAtomically(file, key + certificate, { mode: 0o600 })
}

/** Whether it has just these names, and more than a third of its life before it. */
export function isFit({ certificate }: OwnCertificate, names: readonly string[], now: number): boolean {
  const { extensions, notBefore, notAfter } = parseCertificate(certificate)
  const [start, end] = [notBefore.getTime(), notAfter.getTime()]
  return altNamesIn(extensions).join() === names.join() && now >= start && end - now > (end - start - backdating) / 3
}
