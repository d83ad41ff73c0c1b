// Certnames, alternative names and serial numbers.
import type { X509Certificate } from 'node:crypto'
import { isIP } from 'node:net'
import { GeneralName, Name, SubjectAlternativeNameExtension, type Extension } from '@peculiar/x509'
import { problem } from '../diagnostics/diagnostic.ts'

/** A certname becomes a file's name and a program's argument, so it has no slash and starts like a word. */
export function isCertname(name: string): boolean {
  return /^[a-z0-9_][a-z0-9_.@:+=-]{0,249}$/.test(name)
}

export function checkCertname(name: string): void {
  if (isCertname(name)) return
  throw problem('bad-certname', `${JSON.stringify(name.slice(0, 300))} cannot be a certname`, undefined, {
    help: 'Use lower-case letters, digits, dots, hyphens and underscores, and start with a letter or a digit.',
  })
}

/** Undefined unless it has exactly one. */
export function commonNameOf(certificate: X509Certificate): string | undefined {
  const name: unknown = certificate.toLegacyObject().subject.CN
  return typeof name === 'string' ? name : undefined
}

export function subjectFor(commonName: string): Name {
  return new Name([{ CN: [{ utf8String: commonName }] }])
}

/** `NAME`, `DNS:NAME`, `ADDRESS` or `IP:ADDRESS`, in the form with a prefix. */
export function altNameOf(written: string): string {
  const name = written.replace(/^(DNS|IP):/, '')
  if (isIP(name) && !written.startsWith('DNS:')) return `IP:${name}`
  if (!written.startsWith('IP:') && (/^(\*\.)?[\w.-]+$/.test(name) || isCertname(name)))
    return `DNS:${name.toLowerCase()}`
  throw problem('bad-setting', `dns_alt_names holds '${written}', which is neither a host's name nor an address`)
}

export function altNamesExtension(names: readonly string[]): Extension {
  const general = [...new Set(names)].map((name) =>
    name.startsWith('IP:') ? new GeneralName('ip', name.slice(3)) : new GeneralName('dns', name.slice(4)),
  )
  return new SubjectAlternativeNameExtension(general.map((name) => name.toJSON()))
}

export const altNamesOid = '2.5.29.17'

export function altNamesIn(extensions: readonly Extension[]): string[] {
  return extensions
    .filter(({ type }) => type === altNamesOid)
    .flatMap(({ rawData }) => new SubjectAlternativeNameExtension(rawData).names.items)
    .map(({ type, value }) => `${type.toUpperCase()}:${value}`)
}

/** The one spelling of a serial that the store knows. */
export function serialOf(hexadecimal: string): string {
  return hexadecimal.toUpperCase().replace(/^0+(?=.)/, '')
}

export const serialNumber = (serial: string): bigint => BigInt(`0x${serial}`)
export const serialAfter = (serial: string): string => serialOf((serialNumber(serial) + 1n).toString(16))
export const laterSerial = (a: string, b: string): string => (serialNumber(a) >= serialNumber(b) ? a : b)
