// The CA's key at work: it signs certificates and revocation lists.
import { createPublicKey } from 'node:crypto'
import * as x509 from '@peculiar/x509'
import type { AuthorityRecord, CertificateRecord, Revocation } from '../store/certificates.ts'
import { makeKey, signingKeys } from './keys.ts'
import { altNamesExtension, subjectFor } from './names.ts'
import { blocksOf, toPem } from './pem.ts'
import { readRevocationList, writeRevocationList, type RevocationList } from './revocation-list.ts'

export const day = 86_400_000

/** All is dated back by this much, for nodes whose clocks are behind. */
export const backdating = day

/** 4096 bits would take seconds to make, and the first start waits for it. */
const authorityBits = 3072
const authorityLife = 15 * 365 * day
const longestLife = 100 * 365 * day

export interface Grant {
  readonly certname: string
  readonly publicKey: Buffer
  /** All of them, with prefixes. */
  readonly altNames: readonly string[]
  readonly extensions: readonly x509.Extension[]
  readonly usages: readonly ('serverAuth' | 'clientAuth')[]
}

export function parseCertificate(pem: string): x509.X509Certificate {
  return new x509.X509Certificate(new Uint8Array(blocksOf('CERTIFICATE', pem)[0]!))
}

/** Whole bytes, and never a first bit that would make the number negative. */
function serialBytes(serial: string): string {
  return serial.length % 2 === 1 ? `0${serial}` : /^[89A-F]/.test(serial) ? `00${serial}` : serial
}

export class Issuer {
  readonly certificate: x509.X509Certificate
  private readonly keyId: string | undefined

  constructor(private readonly authority: Pick<AuthorityRecord, 'key' | 'chain'>) {
    this.certificate = parseCertificate(authority.chain)
    this.keyId = this.certificate.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId
  }

  async issue(grant: Grant, serial: string, now: number, seconds: number): Promise<CertificateRecord> {
    const { keys, signingAlgorithm } = await signingKeys(this.authority.key)
    const publicKey = new x509.PublicKey(new Uint8Array(grant.publicKey))
    const encipherment = publicKey.algorithm.name === 'ECDSA' ? 0 : x509.KeyUsageFlags.keyEncipherment
    const certificate = await x509.X509CertificateGenerator.create({
      serialNumber: serialBytes(serial),
      subject: subjectFor(grant.certname),
      issuer: this.certificate.subjectName,
      notBefore: new Date(now - backdating),
      notAfter: new Date(now + Math.min(seconds * 1000, longestLife)),
      publicKey,
      signingKey: keys.privateKey,
      signingAlgorithm,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | encipherment, true),
        new x509.ExtendedKeyUsageExtension(
          grant.usages.map((usage) => x509.ExtendedKeyUsage[usage]),
          true,
        ),
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        ...(this.keyId ? [new x509.AuthorityKeyIdentifierExtension(this.keyId)] : []),
        altNamesExtension(grant.altNames),
        // TLS libraries refuse a certificate with a critical extension that they don't know.
        ...grant.extensions.map(({ type, value }) => new x509.Extension(type, false, value)),
      ],
    })
    const pem = toPem('CERTIFICATE', certificate.rawData)
    return { serial, certname: grant.certname, pem, notAfter: certificate.notAfter.getTime() }
  }

  /** Tells this CA's own list, if it is among these, from those of the CAs above it. */
  readLists(crls: string): { own: RevocationList | undefined; ownPem: string; others: string } {
    const key = createPublicKey(this.authority.key)
    const lists = blocksOf('X509 CRL', crls).map((bytes) => ({
      pem: toPem('X509 CRL', bytes),
      list: readRevocationList(bytes, key),
    }))
    const own = lists.find(({ list }) => list)
    const others = lists.filter(({ list }) => !list).map(({ pem }) => pem)
    return { own: own?.list, ownPem: own?.pem ?? '', others: others.join('') }
  }

  /** It lasts as long as the CA: Puppet's agent fetches it once, and stops working when it has run out. */
  list(revocations: readonly Revocation[], number: bigint, now: number): string {
    const list = { number, revocations, thisUpdate: now - backdating, nextUpdate: this.certificate.notAfter.getTime() }
    const keyId = this.keyId ? Buffer.from(this.keyId, 'hex') : undefined
    const signer = { key: this.authority.key, name: this.certificate.subjectName.toArrayBuffer(), keyId }
    return toPem('X509 CRL', writeRevocationList(list, signer))
  }
}

export async function makeAuthority(name: string, now: number): Promise<AuthorityRecord> {
  const key = await makeKey(authorityBits)
  const { keys, signingAlgorithm } = await signingKeys(key)
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    serialNumber: '01',
    name: subjectFor(name),
    notBefore: new Date(now - backdating),
    notAfter: new Date(now + authorityLife),
    keys,
    signingAlgorithm,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
    ],
  })
  const chain = toPem('CERTIFICATE', certificate.rawData)
  return { key, chain, crls: new Issuer({ key, chain }).list([], 0n, now), nextSerial: '2', cadir: null }
}
