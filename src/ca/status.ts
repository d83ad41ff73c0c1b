// What operators are told of requests and certificates, in the shape of Puppet's `certificate_status`.
import { Pkcs10CertificateRequest, type Extension } from '@peculiar/x509'
import { breathe } from '../host/breathe.ts'
import type { CertificateReader, CertificateRecord, RequestRecord } from '../store/certificates.ts'
import { extensionValues, isAuthorisation, type ShortNames } from './extensions.ts'
import { parseCertificate } from './issuer.ts'
import { altNamesIn, serialNumber } from './names.ts'
import { blocksOf, fingerprintOf } from './pem.ts'
import { puppetTime } from './puppet-folder.ts'

export interface CertificateStatus {
  readonly name: string
  readonly state: 'requested' | 'signed' | 'revoked'
  readonly fingerprint: string
  readonly fingerprints: Readonly<Record<string, string>>
  readonly dns_alt_names: readonly string[]
  readonly subject_alt_names: readonly string[]
  readonly authorization_extensions: Readonly<Record<string, string>>
  /** All of Puppet's extensions, as manifests will see them. */
  readonly extensions: Readonly<Record<string, string>>
  readonly serial_number?: number
  readonly not_before?: string
  readonly not_after?: string
  /** False for a certificate that was autosigned on its name alone, until `ca confirm`. */
  readonly confirmed?: boolean
}

function common(
  bytes: Uint8Array,
  extensions: readonly Extension[],
  names: ShortNames,
): Omit<CertificateStatus, 'name' | 'state'> {
  const fingerprint = fingerprintOf(bytes)
  const altNames = altNamesIn(extensions)
  return {
    fingerprint,
    fingerprints: {
      SHA1: fingerprintOf(bytes, 'sha1'),
      SHA256: fingerprint,
      SHA512: fingerprintOf(bytes, 'sha512'),
      default: fingerprint,
    },
    dns_alt_names: altNames.filter((name) => name.startsWith('DNS:')),
    subject_alt_names: altNames,
    authorization_extensions: extensionValues(
      extensions.filter(({ type }) => isAuthorisation(type)),
      names,
    ),
    extensions: extensionValues(extensions, names),
  }
}

function ofRequest({ certname, pem }: RequestRecord, names: ShortNames): CertificateStatus {
  const bytes = new Uint8Array(blocksOf('CERTIFICATE REQUEST', pem)[0]!)
  return { name: certname, state: 'requested', ...common(bytes, new Pkcs10CertificateRequest(bytes).extensions, names) }
}

function ofCertificate(
  { certname, pem, serial }: CertificateRecord,
  isRevoked: boolean,
  names: ShortNames,
): CertificateStatus {
  const { rawData, extensions, notBefore, notAfter } = parseCertificate(pem)
  return {
    name: certname,
    state: isRevoked ? 'revoked' : 'signed',
    ...common(new Uint8Array(rawData), extensions, names),
    serial_number: Number(serialNumber(serial)),
    not_before: puppetTime(notBefore),
    not_after: puppetTime(notAfter),
  }
}

export async function statusOf(
  certificates: CertificateReader,
  certname: string,
  names: ShortNames,
): Promise<CertificateStatus | undefined> {
  const current = await certificates.current(certname)
  if (current) {
    const confirmed = await certificates.isConfirmed(current.serial)
    return { ...ofCertificate(current, await certificates.isRevoked(current.serial), names), confirmed }
  }
  const request = await certificates.request(certname)
  return request && ofRequest(request, names)
}

/** Requests first. With a state, only those in it. */
export async function allStatuses(
  certificates: CertificateReader,
  names: ShortNames,
  state?: string,
): Promise<CertificateStatus[]> {
  const listed = [...(await certificates.requests()), ...(state === 'requested' ? [] : await certificates.allCurrent())]
  const statuses = []
  for (const { certname } of listed) {
    const status = await statusOf(certificates, certname, names)
    if (status && (state === undefined || status.state === state)) statuses.push(status)
    // A large fleet takes seconds to read, and a server has others to answer.
    await breathe()
  }
  return statuses
}
