// A node's side of enrolment: its key, and its request for a certificate.
import { Attribute, Extension, Pkcs10CertificateRequestGenerator } from '@peculiar/x509'
import { placeOf, unquoted } from '../data/data-file.ts'
import { parseYaml } from '../data/yaml.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Source } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'
import { encodeText, isOid, puppetShortNames } from './extensions.ts'
import { signingKeys } from './keys.ts'
import { altNameOf, altNamesExtension, altNamesOid, checkCertname, subjectFor } from './names.ts'
import { toPem } from './pem.ts'

export { makeKey } from './keys.ts'

export interface RequestOptions {
  readonly certname: string
  /** The private key, as PEM. */
  readonly key: string
  readonly altNames?: readonly string[] | undefined
  /** csr_attributes.yaml. */
  readonly attributes?: Source | undefined
}

const sections = ['custom_attributes', 'extension_requests'] as const
type Requested = Record<(typeof sections)[number], [oid: string, value: string][]>

const oids = new Map([
  ...[...puppetShortNames].map(([oid, name]) => [name, oid] as const),
  ['challengePassword', '1.2.840.113549.1.9.7'],
  ['unstructuredName', '1.2.840.113549.1.9.2'],
  ['pp_auth_auto_renew', '1.3.6.1.4.1.34380.1.3.2'],
])

/** The request fills these in itself: the alternative names, and the two attributes that hold extensions. */
const reserved = new Set([altNamesOid, '1.2.840.113549.1.9.14', '1.3.6.1.4.1.311.2.1.14'])

function readAttributes(source: Source | undefined): Requested {
  const requested: Requested = { custom_attributes: [], extension_requests: [] }
  const data = source && parseYaml(source, { dates: 'text' })
  if (!data || data.value === null) return requested
  // The file often holds a secret for autosigning, so its lines are not quoted.
  const fault = (path: readonly Value[], message: string, help?: string): Error =>
    problem('bad-csr-attributes', message, unquoted(placeOf(data, ...path)), { help })
  if (!(data.value instanceof Hash)) throw fault([], `This file must be a hash of ${sections.join(' and ')}`)
  for (const [name, entries] of data.value) {
    const section = sections.find((each) => each === name)
    if (!section) throw fault([name], `There is no section ${toText(name)}`, didYouMean(toText(name), sections))
    if (entries === null) continue
    if (!(entries instanceof Hash)) throw fault([name], `${section} must be a hash`)
    for (const [written, entry] of entries) {
      const [key, path] = [toText(written), [name, written]]
      const oid = oids.get(key) ?? key
      if (!isOid(oid))
        throw fault(path, `${key} is neither an OID nor a short name of Puppet's`, didYouMean(key, [...oids.keys()]))
      if (reserved.has(oid)) throw fault(path, `${key} cannot be set here`)
      if (entry instanceof Hash || isArray(entry)) throw fault(path, `${key} must be a string or a number`)
      requested[section].push([oid, toText(entry)])
    }
  }
  return requested
}

/** A certificate signing request, as PEM. */
export async function makeRequest({ certname, key, altNames = [], attributes }: RequestOptions): Promise<string> {
  checkCertname(certname)
  const requested = readAttributes(attributes)
  const extensions = requested.extension_requests.map(([oid, value]) => new Extension(oid, false, encodeText(value)))
  if (altNames.length > 0) extensions.push(altNamesExtension([...altNames.map(altNameOf), `DNS:${certname}`]))
  const request = await Pkcs10CertificateRequestGenerator.create({
    name: subjectFor(certname),
    ...(await signingKeys(key)),
    extensions,
    attributes: requested.custom_attributes.map(([oid, value]) => new Attribute(oid, [encodeText(value)])),
  })
  return toPem('CERTIFICATE REQUEST', request.rawData)
}
