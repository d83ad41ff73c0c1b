// A catalog as it goes on the wire. A worker makes it, so the server's one thread never holds the whole text.
import { gzipSync } from 'node:zlib'
import { parseJson } from '../../data/json.ts'
import { Source } from '../../diagnostics/source.ts'
import { fromRichData, toJson } from '../../values/json.ts'
import { gzipOptions, shortestCompressed, type Body } from '../compression.ts'
import type { Accepted } from './job.ts'

/** For a client that has not asked for rich data, which would take its tagged hashes for the values themselves. */
function withoutRichData(catalog: string): string {
  return catalog.includes('"__ptype"') ? toJson(fromRichData(parseJson(new Source('catalog', catalog)).value)) : catalog
}

/** `fields` are added to the catalog's own. They are JSON, each after a comma. */
export function deliverable(catalog: string, fields: string, accepted: Accepted): Body {
  const text = accepted.richData ? catalog : withoutRichData(catalog)
  const bytes = Buffer.from(fields ? `${text.slice(0, text.lastIndexOf('}'))}${fields}}` : text)
  const isGzipped = accepted.gzip && bytes.length >= shortestCompressed
  return { bytes: isGzipped ? gzipSync(bytes, gzipOptions) : bytes, isGzipped }
}
