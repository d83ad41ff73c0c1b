import { extname } from 'node:path'
import { splitProbedKey } from '../catalog/probed.ts'
import { diskFiles, readSource } from '../code/files.ts'
import { parseCsv, parseEnv } from '../data/flat-files.ts'
import { parseJson } from '../data/json.ts'
import { parseYaml } from '../data/yaml.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Source } from '../diagnostics/source.ts'
import { maxOutputBytes } from '../host/output-file.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'
import type { DataFileReader, Published } from './module-protocol.ts'

/** Thrown for a key that no probe has published. Not an Error: it is an outcome, and needs no stack. */
export class Unpublished {
  constructor(readonly key: string) {}
}

/** For all the files that one probe names, as for its output. */
const maxDataBytes = maxOutputBytes

/** Reads the files of one probe's lines `&name=/path`. `read` gives no more than it is asked for. */
export function dataFileReader(read: (path: string, limit: number) => Buffer): DataFileReader {
  let room = maxDataBytes
  function bytes(path: string): Buffer {
    try {
      const found = read(path, room + 1)
      room = Math.max(room - found.length, -1)
      if (room >= 0) return found
    } catch (thrown) {
      throw problem('bad-probe-line', `${path} cannot be read: ${(thrown as Error).message}`)
    }
    throw problem('bad-probe-line', `its files hold more than the limit of ${maxDataBytes / 2 ** 20} MiB`)
  }
  return (path) => parseData(readSource({ ...diskFiles, bytes }, path)!)
}

/** In the format that its suffix names. */
function parseData(source: Source): Value {
  const suffix = extname(source.path).toLowerCase()
  if (suffix === '.env') return parseEnv(source)
  if (suffix === '.csv') return parseCsv(source)
  return (suffix === '.yaml' || suffix === '.yml' ? parseYaml : parseJson)(source).value
}

function leaves(value: Value): string[] {
  if (isArray(value)) return value.flatMap(leaves)
  return value instanceof Hash ? [...value.values()].flatMap(leaves) : [toText(value)]
}

/** What the probes of this run have published so far. */
export class ProbeValues {
  private readonly contexts = new Hash()
  /** The hashes that `=name[key]=` lines build, as against those that came whole and may have been handed out. */
  private readonly built = new Set<Value>()

  constructor(private readonly inventory: Map<string, string[]>) {}

  publish({ context, path, value, inventory }: Published): void {
    let hash = this.contexts
    for (const key of [context, ...path.slice(0, -1)]) {
      const inner = hash.get(key) ?? null
      const ours = inner instanceof Hash && this.built.has(inner) ? inner : new Hash(inner instanceof Hash ? inner : [])
      this.built.add(ours)
      hash.set(key, ours)
      hash = ours
    }
    hash.set(path.at(-1)!, value)
    if (inventory === undefined || value === false) return
    if (!this.inventory.has(inventory)) this.inventory.set(inventory, [])
    for (const leaf of value === true ? [path[0]!] : leaves(value)) this.inventory.get(inventory)!.push(leaf)
  }

  read(key: string): Value {
    let value: Value | undefined = this.contexts
    for (const part of splitProbedKey(key)) {
      if (value instanceof Hash) value = value.get(String(part))
      else value = isArray(value) && typeof part === 'number' ? value[part] : undefined
    }
    if (value === undefined || value === null) throw new Unpublished(key)
    return value
  }
}
