// A catalog as it goes on the wire. A worker makes it, so the server's one thread never holds the whole text.
import { gzipSync } from 'node:zlib'
import type { Catalog } from '../../catalog/catalog.ts'
import { textsOf } from '../../converge/secrets.ts'
import { parseJson } from '../../data/json.ts'
import { Source } from '../../diagnostics/source.ts'
import type { Secrets } from '../../hiera/secrets.ts'
import { fromRichData, toJson } from '../../values/json.ts'
import { gzipOptions, shortestCompressed, type Body } from '../compression.ts'
import type { Accepted } from './job.ts'

/** For a client that has not asked for rich data, which would take its tagged hashes for the values themselves. */
function withoutRichData(catalog: Buffer): Buffer {
  if (!catalog.includes('"__ptype"')) return catalog
  return Buffer.from(toJson(fromRichData(parseJson(new Source('catalog', catalog.toString())).value)))
}

/**
 * Tells our agent which of the catalog's texts were decrypted, so that it keeps them out of its messages and report. A
 * secret that the compile used and the catalog does not hold, such as a password that was hashed, stays here.
 */
export function decryptedField({ resources }: Catalog, secrets: Secrets): string {
  if (secrets.isEmpty) return ''
  const found = secrets.foundIn(resources.flatMap((resource) => [resource.title, ...textsOf(resource)]))
  return found.length > 0 ? `,"decrypted":${JSON.stringify(found)}` : ''
}

/** `fields` are added to the catalog's own. They are JSON, each after a comma. */
export function deliverable(catalog: Buffer, fields: string, accepted: Accepted): Body {
  const own = accepted.richData ? catalog : withoutRichData(catalog)
  const bytes = fields ? Buffer.concat([own.subarray(0, -1), Buffer.from(`${fields}}`)]) : own
  const isGzipped = accepted.gzip && bytes.length >= shortestCompressed
  return { bytes: isGzipped ? gzipSync(bytes, gzipOptions) : bytes, isGzipped }
}
