// Puppet's certificate extensions, which manifests see as `$trusted['extensions']`.
import type { Extension } from '@peculiar/x509'
import { BaseStringBlock, fromBER, Utf8String } from 'asn1js'
import { diskFiles, readSource } from '../code/files.ts'
import { placeOf } from '../data/data-file.ts'
import { parseYaml } from '../data/yaml.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from '../values/hash.ts'

const arc = '1.3.6.1.4.1.34380.1'

/** How every OID under it begins in a certificate's bytes. */
export const encodedArc = Buffer.from('2b06010401828c4c01', 'hex')

/** Numbered from 1. */
const registered = `uuid instance_id image_name preshared_key cost_center product project application service employee
  created_by environment role software_version department cluster provisioner region datacenter zone network
  securitypolicy cloudplatform apptier hostname owner`.split(/\s+/)

/** Short names by OID. */
export type ShortNames = ReadonlyMap<string, string>

export const puppetShortNames: ShortNames = new Map([
  ...registered.map((name, index) => [`${arc}.1.${index + 1}`, `pp_${name}`] as const),
  [`${arc}.3.1`, 'pp_authorization'],
  [`${arc}.3.13`, 'pp_auth_role'],
  [`${arc}.3.39`, 'pp_cli_auth'],
])

export const isOid = (text: string): boolean => /^[0-2](\.\d+)+$/.test(text)
export const isAuthorisation = (oid: string): boolean => oid.startsWith(`${arc}.3.`)

/** Registered, private, or for authorisation. */
export function isPuppetExtension(oid: string): boolean {
  return oid.startsWith(`${arc}.1.`) || oid.startsWith(`${arc}.2.`) || isAuthorisation(oid)
}

export function encodeText(value: string): ArrayBuffer {
  return new Utf8String({ value }).toBER()
}

/** Puppet 3 wrote the bare text, and its certificates are still about. */
function decodeText(bytes: ArrayBuffer): string {
  const isString = [0x0c, 0x13, 0x16].includes(new Uint8Array(bytes)[0] ?? 0)
  const { offset, result } = isString ? fromBER(bytes) : { offset: -1, result: undefined }
  return offset === bytes.byteLength && result instanceof BaseStringBlock
    ? result.getValue()
    : Buffer.from(bytes).toString()
}

export function extensionValues(extensions: readonly Extension[], names: ShortNames): Record<string, string> {
  const ours = extensions.filter(({ type }) => isPuppetExtension(type))
  return Object.fromEntries(ours.map(({ type, value }) => [names.get(type) ?? type, decodeText(value)]))
}

/** Puppet's names, and those of custom_trusted_oid_mapping.yaml. */
export function readShortNames(file: string): ShortNames {
  const source = file === '' ? undefined : readSource(diskFiles, file)
  const data = source && parseYaml(source)
  if (!data || data.value === null) return puppetShortNames
  const { value } = data
  const mapping = value instanceof Hash ? value.get('oid_mapping') : undefined
  if (!(mapping instanceof Hash))
    throw problem('bad-oid-mapping', 'This file needs a hash named oid_mapping', { file, line: 1 })
  const names = new Map(puppetShortNames)
  for (const [oid, entry] of mapping) {
    const name = entry instanceof Hash ? entry.get('shortname') : undefined
    const at = placeOf(data, 'oid_mapping', oid)
    if (typeof oid !== 'string' || !isOid(oid) || typeof name !== 'string')
      throw problem('bad-oid-mapping', 'Each entry of oid_mapping is an OID with a shortname', at)
    // Otherwise a node could pass an ordinary extension off as one that authorises it.
    if (!puppetShortNames.has(oid) && [...names.values()].includes(name))
      throw problem('bad-oid-mapping', `Another extension is named ${name} already`, at)
    if (!puppetShortNames.has(oid)) names.set(oid, name)
  }
  return names
}
