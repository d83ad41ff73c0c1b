import { createHash } from 'node:crypto'

export type Label = 'CERTIFICATE' | 'CERTIFICATE REQUEST' | 'X509 CRL'

export function toPem(label: Label, bytes: ArrayBuffer | Uint8Array): string {
  const lines = Buffer.from(new Uint8Array(bytes))
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n')
  return `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`
}

/** The bytes of each such block. Whatever stands between blocks is passed over, as OpenSSL does. */
export function blocksOf(label: Label, text: string): Buffer[] {
  const block = new RegExp(`-----BEGIN (?:NEW )?${label}-----([^-]*)-----END (?:NEW )?${label}-----`, 'g')
  return [...text.matchAll(block)].map(([, body]) => Buffer.from(body!, 'base64'))
}

/** As Puppet's agent prints it. */
export function fingerprintOf(bytes: Uint8Array, algorithm = 'sha256'): string {
  return createHash(algorithm)
    .update(bytes)
    .digest('hex')
    .toUpperCase()
    .replace(/..(?!$)/g, '$&:')
}
