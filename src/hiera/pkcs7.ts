import type * as Crypto from 'node:crypto'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import loadCrypto from '../values/crypto.cts'

/** By the hex of their object identifiers. */
const ciphers = new Map([
  ['608648016503040102', 'aes-128-cbc'],
  ['608648016503040116', 'aes-192-cbc'],
  ['60864801650304012a', 'aes-256-cbc'],
  ['2a864886f70d0307', 'des-ede3-cbc'],
])

const fault = (reason: string): Problem => problem('eyaml-cannot-decrypt', reason)
const damaged = (): Problem => fault('it is cut short or damaged')

export function readPrivateKey(pem: Buffer): Crypto.KeyObject {
  try {
    return loadCrypto().createPrivateKey(pem)
  } catch {
    throw fault('the private key is not a PEM key without a passphrase')
  }
}

/** Opens PKCS #7 enveloped data (RFC 2315, section 10), which is what eyaml writes. */
export function decryptEnvelope(der: Buffer, privateKey: Crypto.KeyObject): Buffer {
  const envelope = at(der, 0, 1, 0)
  const algorithm = at(envelope, 2, 1)
  const cipher = ciphers.get(at(algorithm, 0).toString('hex'))
  if (!cipher) throw fault('its cipher is not one of AES or triple DES in CBC mode')
  const [iv, content] = [at(algorithm, 1), at(envelope, 2, 2)]
  const crypto = loadCrypto()
  for (const wrappedKey of elements(at(envelope, 1)).map((recipient) => at(recipient, 3))) {
    try {
      // Node 20 refuses to strip PKCS #1 padding itself, for fear of timing attacks on servers that decrypt
      // what strangers send. These values come from the site's own files.
      const block = crypto.privateDecrypt({ key: privateKey, padding: crypto.constants.RSA_NO_PADDING }, wrappedKey)
      if (block.readUInt16BE(0) !== 2) continue
      const decipher = crypto.createDecipheriv(cipher, block.subarray(block.indexOf(0, 2) + 1), iv)
      return Buffer.concat([decipher.update(content), decipher.final()])
    } catch {
      // It may be meant for the next recipient.
    }
  }
  throw fault('it was encrypted for another key, or is damaged')
}

/** The content of the DER element at a path of indexes. */
function at(der: Buffer, ...indexes: number[]): Buffer {
  return indexes.reduce((parent, index) => {
    const child = elements(parent)[index]
    if (!child) throw damaged()
    return child
  }, der)
}

function elements(der: Buffer): Buffer[] {
  const contents: Buffer[] = []
  for (let offset = 0; offset < der.length;) {
    const first = der[offset + 1] ?? 0x80
    const lengthBytes = first < 0x80 ? 0 : first - 0x80
    const start = offset + 2 + lengthBytes
    if (first === 0x80 || lengthBytes > 4 || start > der.length) throw damaged()
    offset = start + (lengthBytes === 0 ? first : der.readUIntBE(offset + 2, lengthBytes))
    if (offset > der.length) throw damaged()
    contents.push(der.subarray(start, offset))
  }
  return contents
}
