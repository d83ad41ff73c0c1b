// What the CA asks of a signing request before it keeps it.
import { createPublicKey, type KeyObject } from 'node:crypto'
import { Pkcs10CertificateRequest, type Extension } from '@peculiar/x509'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { isAuthorisation, isPuppetExtension, puppetShortNames } from './extensions.ts'
import { altNamesIn, altNamesOid, checkCertname } from './names.ts'
import { blocksOf, toPem } from './pem.ts'

export interface SigningRequest {
  readonly certname: string
  /** Written anew, so that nothing else that was sent with it is kept or shown to a policy. */
  readonly pem: string
  readonly publicKey: Buffer
  /** Without the certname. */
  readonly altNames: readonly string[]
  /** Puppet's. */
  readonly extensions: readonly Extension[]
}

export interface Allowances {
  readonly altNames: boolean
  readonly authorisation: boolean
}

const refusal = (message: string, help?: string): Problem => problem('bad-request', message, undefined, { help })

function checkKey({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): void {
  if (asymmetricKeyType === 'ec' || (asymmetricKeyType === 'rsa' && asymmetricKeyDetails!.modulusLength! >= 2048))
    return
  throw refusal("The request's key must be RSA of at least 2048 bits, or on an elliptic curve")
}

async function read(certname: string, bytes: Buffer): Promise<SigningRequest> {
  const request = new Pkcs10CertificateRequest(new Uint8Array(bytes))
  const names = request.subjectName.getField('CN')
  if (names.length !== 1 || names[0] !== certname) throw refusal(`The request is not in the name of ${certname}`)
  const publicKey = Buffer.from(request.publicKey.rawData)
  checkKey(createPublicKey({ key: publicKey, type: 'spki', format: 'der' }))
  if (!(await request.verify())) throw refusal('The request was not signed with its own key')
  const oids = request.extensions.map(({ type }) => type)
  const unknown = oids.filter((oid) => oid !== altNamesOid && !isPuppetExtension(oid))
  if (unknown.length > 0) throw refusal(`The request asks for extensions that are not Puppet's: ${unknown.join(', ')}`)
  if (new Set(oids).size < oids.length) throw refusal('The request asks for an extension twice')
  const altNames = altNamesIn(request.extensions).filter((name) => name !== `DNS:${certname}`)
  if (!altNames.every((name) => /^(DNS:[\w.-]+|IP:[\da-f.:]+)$/i.test(name)))
    throw refusal("The request's alternative names must be hosts' names or addresses, with no wildcard")
  const extensions = request.extensions.filter(({ type }) => isPuppetExtension(type))
  return { certname, pem: toPem('CERTIFICATE REQUEST', bytes), publicKey, altNames, extensions }
}

/** Refuses what no setting allows. */
export async function readRequest(certname: string, text: string): Promise<SigningRequest> {
  checkCertname(certname)
  const blocks = blocksOf('CERTIFICATE REQUEST', text)
  if (blocks.length !== 1) throw refusal('This is not one certificate request in PEM')
  try {
    return await read(certname, blocks[0]!)
  } catch (error) {
    throw error instanceof Problem ? error : refusal('The certificate request is malformed')
  }
}

export function checkAllowed({ altNames, extensions }: SigningRequest, allowed: Allowances): void {
  if (altNames.length > 0 && !allowed.altNames)
    throw refusal(
      `The request asks for other names: ${altNames.join(', ')}`,
      'The setting allow_subject_alt_names allows that.',
    )
  const powers = extensions
    .filter(({ type }) => isAuthorisation(type))
    .map(({ type }) => puppetShortNames.get(type) ?? type)
  if (powers.length > 0 && !allowed.authorisation)
    throw refusal(
      `The request asks for authorisation extensions: ${powers.join(', ')}`,
      'The setting allow_authorization_extensions allows that.',
    )
}
