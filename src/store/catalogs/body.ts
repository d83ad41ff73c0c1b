// A stored catalog is lines of JSON, under Brotli: the catalog without its resources, and then a line for each
// resource. A query so parses only the lines that it wants.
import { promisify } from 'node:util'
import * as zlib from 'node:zlib'

const newline = Buffer.from('\n')

/** `head` is the first line, in pieces. */
export function compressBody(head: readonly Buffer[], resources: readonly Buffer[]): Uint8Array {
  const pieces = [...head]
  for (const line of resources) pieces.push(newline, line)
  // On a catalog this is smaller than the fastest gzip, in half the time.
  const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 }
  return zlib.brotliCompressSync(Buffer.concat(pieces), { params, chunkSize: 1 << 17 })
}

export async function bodyLines(body: Uint8Array): Promise<{ head: string; resources: string[] }> {
  const [head, ...resources] = (await promisify(zlib.brotliDecompress)(body, { chunkSize: 1 << 18 }))
    .toString()
    .split('\n')
  return { head: head!, resources }
}

/** The whole catalog's JSON. */
export function joinBody(head: string, resources: readonly string[]): string {
  return head.replace('"resources":[]', () => `"resources":[${resources.join(',')}]`)
}

/** How the line of a resource begins. */
export function lineStart(type: string, title?: string): string {
  return `{"type":${JSON.stringify(type)},"title":${title === undefined ? '' : `${JSON.stringify(title)},`}`
}

/**
 * Five characters that stand for a type, or for a resource. A catalog's marks, joined, are a small filter that tells
 * most catalogs without a resource from those with it, and cost far less to write than a row for each in an index.
 */
export function markOf(type: string, title?: string): string {
  const text = title === undefined ? type : `${type}[${title}]`
  // FNV-1a.
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return ((hash >>> 0) % 36 ** 5).toString(36).padStart(5, '0')
}

export function marksOf(resources: readonly { readonly type: string; readonly title: string }[]): string {
  const types = [...new Set(resources.map(({ type }) => type))]
  return [...types.map((type) => markOf(type)), ...resources.map(({ type, title }) => markOf(type, title))].join('')
}
