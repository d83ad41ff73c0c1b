import loadCrypto from './crypto.cts'

/** The SHA-256 in hex, by which the store, releases and the agent's cache name content. */
export const sha256Of = (bytes: Uint8Array | string): string =>
  loadCrypto().createHash('sha256').update(bytes).digest('hex')
