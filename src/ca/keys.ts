import { createPrivateKey, createPublicKey, generateKeyPair, webcrypto, type KeyObject } from 'node:crypto'
import { promisify } from 'node:util'

/** Keys are made off the main thread, and written as Puppet writes them. */
export async function makeKey(bits = 4096): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: bits })
  return privateKey.export({ type: 'pkcs1', format: 'pem' }).toString()
}

/** It takes no time to make, and little to shake hands with. */
export async function makeEllipticKey(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('ec', { namedCurve: 'P-256' })
  return privateKey.export({ type: 'sec1', format: 'pem' }).toString()
}

export function publicBytes(key: KeyObject | string): Buffer {
  const isPublic = typeof key !== 'string' && key.type === 'public'
  return (isPublic ? key : createPublicKey(key)).export({ type: 'spki', format: 'der' })
}

const curves: Readonly<Record<string, string>> = { prime256v1: 'P-256', secp384r1: 'P-384', secp521r1: 'P-521' }

/** A key as the X.509 library wants it. */
export async function signingKeys(
  pem: string,
): Promise<{ keys: webcrypto.CryptoKeyPair; signingAlgorithm: { name: string; hash: string } }> {
  const key = createPrivateKey(pem)
  const namedCurve = curves[key.asymmetricKeyDetails?.namedCurve ?? '']
  const signingAlgorithm = { name: namedCurve ? 'ECDSA' : 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' }
  const algorithm = { ...signingAlgorithm, namedCurve }
  const [privateKey, publicKey] = await Promise.all([
    webcrypto.subtle.importKey('pkcs8', key.export({ type: 'pkcs8', format: 'der' }), algorithm, false, ['sign']),
    webcrypto.subtle.importKey('spki', publicBytes(key), algorithm, true, ['verify']),
  ])
  return { keys: { privateKey, publicKey }, signingAlgorithm }
}
