// Revocation lists (RFC 5280, section 5). The X.509 library reads only short ones, and writes them in quadratic time.
import { createPrivateKey, sign, verify, type KeyObject } from 'node:crypto'
import * as asn1 from 'asn1js'
import type { Revocation } from '../store/certificates.ts'
import { serialNumber, serialOf } from './names.ts'

export interface RevocationList {
  readonly number: bigint
  readonly thisUpdate: number
  readonly nextUpdate: number | undefined
  readonly revocations: readonly Revocation[]
}

export interface ListSigner {
  readonly key: string
  readonly name: ArrayBuffer
  readonly keyId: Uint8Array | undefined
}

const oids = { number: '2.5.29.20', authorityKey: '2.5.29.35', rsa: '1.2.840.113549.1.1.11', ec: '1.2.840.10045.4.3.2' }
const unlimited = { maxNodes: Number.MAX_SAFE_INTEGER }

const sequence = (...value: asn1.AsnType[]): asn1.Sequence => new asn1.Sequence({ value })
const oid = (value: string): asn1.ObjectIdentifier => new asn1.ObjectIdentifier({ value })
const extension = (id: string, value: asn1.AsnType): asn1.Sequence =>
  sequence(oid(id), new asn1.OctetString({ valueHex: value.toBER() }))
const partsOf = (node: asn1.AsnType | undefined): asn1.AsnType[] =>
  node instanceof asn1.Constructed ? node.valueBlock.value : []
const tagged = { idBlock: { tagClass: 3, tagNumber: 0 } }

function time(milliseconds: number): asn1.AsnType {
  const valueDate = new Date(Math.floor(milliseconds / 1000) * 1000)
  return valueDate.getUTCFullYear() < 2050 ? new asn1.UTCTime({ valueDate }) : new asn1.GeneralizedTime({ valueDate })
}

export function writeRevocationList(list: RevocationList, { key, name, keyId }: ListSigner): ArrayBuffer {
  const privateKey = createPrivateKey(key)
  const algorithm =
    privateKey.asymmetricKeyType === 'ec' ? sequence(oid(oids.ec)) : sequence(oid(oids.rsa), new asn1.Null())
  const entries = list.revocations.map(({ serial, revokedAt }) =>
    sequence(asn1.Integer.fromBigInt(serialNumber(serial)), time(revokedAt)),
  )
  const extensions = [
    ...(keyId
      ? [extension(oids.authorityKey, sequence(new asn1.Primitive({ ...tagged, valueHex: new Uint8Array(keyId) })))]
      : []),
    extension(oids.number, asn1.Integer.fromBigInt(list.number)),
  ]
  const signed = sequence(
    new asn1.Integer({ value: 1 }),
    algorithm,
    asn1.fromBER(name).result,
    time(list.thisUpdate),
    ...(list.nextUpdate === undefined ? [] : [time(list.nextUpdate)]),
    ...(entries.length > 0 ? [new asn1.Sequence({ value: entries })] : []),
    new asn1.Constructed({ ...tagged, value: [sequence(...extensions)] }),
  )
  const signature = sign('sha256', new Uint8Array(signed.toBER()), privateKey)
  return sequence(signed, algorithm, new asn1.BitString({ valueHex: new Uint8Array(signature) })).toBER()
}

function timeOf(node: asn1.AsnType | undefined): number | undefined {
  return node instanceof asn1.UTCTime ? node.toDate().getTime() : undefined
}

function numberIn(extensions: asn1.AsnType | undefined): bigint {
  const found = partsOf(partsOf(extensions)[0])
    .map(partsOf)
    .find(([id]) => id instanceof asn1.ObjectIdentifier && id.getValue() === oids.number)
  const value = found && asn1.fromBER((found.at(-1) as asn1.OctetString).getValue()).result
  return value instanceof asn1.Integer ? value.toBigInt() : 0n
}

/** Undefined unless it is a list, and signed with this key. */
export function readRevocationList(bytes: Uint8Array, signer: KeyObject): RevocationList | undefined {
  const [signed, , signature] = partsOf(asn1.fromBER(new Uint8Array(bytes), unlimited).result)
  if (!signed || !(signature instanceof asn1.BitString)) return undefined
  const isSignedWith = (hash: string): boolean =>
    verify(hash, signed.valueBeforeDecodeView, signer, signature.valueBlock.valueHexView)
  if (!['sha256', 'sha384', 'sha512', 'sha1'].some(isSignedWith)) return undefined
  const fields = partsOf(signed)
  const rest = fields.slice(fields.findIndex((field) => timeOf(field) !== undefined))
  const revocations = partsOf(rest.find((field) => field instanceof asn1.Sequence))
    .map(partsOf)
    .map(([serial, at]) => ({
      serial: serialOf(Buffer.from((serial as asn1.Integer).valueBlock.valueHexView).toString('hex')),
      revokedAt: timeOf(at)!,
    }))
  const extensions = rest.find(({ idBlock }) => idBlock.tagClass === tagged.idBlock.tagClass)
  return { number: numberIn(extensions), thisUpdate: timeOf(rest[0])!, nextUpdate: timeOf(rest[1]), revocations }
}
