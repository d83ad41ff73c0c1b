// How an answer is compressed, whether by the server or by a compile worker.
import { constants, type ZlibOptions } from 'node:zlib'

export const shortestCompressed = 8192

/** The fastest level already takes nine tenths off a catalog. */
export const gzipOptions: ZlibOptions = { level: constants.Z_BEST_SPEED, chunkSize: 128 * 1024 }

export interface Body {
  readonly bytes: Uint8Array
  readonly isGzipped: boolean
}
