import * as crypto from 'node:crypto'
import { hierarchy } from './support.ts'

export const newKeys = () => crypto.generateKeyPairSync('rsa', { modulusLength: 1024 })
const keys = newKeys()

const der = (tag, ...parts) => {
  const body = Buffer.concat(parts)
  return Buffer.concat([
    Buffer.from(body.length < 128 ? [tag, body.length] : [tag, 0x82, body.length >> 8, body.length & 255]),
    body,
  ])
}
const sequence = (...parts) => der(0x30, ...parts)
const oid = (hex) => der(6, Buffer.from(hex, 'hex'))
const zero = der(2, Buffer.of(0))

/** A value as `eyaml encrypt` writes it. */
export function encrypt(text, { publicKey } = keys) {
  const [key, iv] = [crypto.randomBytes(32), crypto.randomBytes(16)]
  const cipher = crypto.createCipheriv('aes-256-cbc', key, iv)
  const wrapped = crypto.publicEncrypt({ key: publicKey, padding: crypto.constants.RSA_PKCS1_PADDING }, key)
  const recipient = sequence(zero, sequence(sequence(), zero), sequence(oid('2a864886f70d010101')), der(4, wrapped))
  const algorithm = sequence(oid('60864801650304012a'), der(4, iv))
  const content = sequence(oid('2a864886f70d010701'), algorithm, der(0x80, cipher.update(text), cipher.final()))
  const envelope = sequence(oid('2a864886f70d010703'), der(0xa0, sequence(zero, der(0x31, recipient), content)))
  return `ENC[PKCS7,${envelope.toString('base64')}]`
}

/** The files of a site with `1.eyaml` above `2.yaml`. */
export const encryptedSite = (secrets, plain = '') => ({
  'hiera.yaml': hierarchy(
    'lookup_key: eyaml_lookup_key, path: 1.eyaml, options: {pkcs7_private_key: /key.pem}',
    'path: 2.yaml',
  ),
  'key.pem': keys.privateKey.export({ type: 'pkcs1', format: 'pem' }),
  'data/1.eyaml': secrets,
  'data/2.yaml': plain,
})
