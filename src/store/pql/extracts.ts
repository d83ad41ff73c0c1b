// The small part of a node's facts or catalog that a query needs, kept in memory until the node has newer ones. The
// same few queries come with every compile, so nearly all of what they read has not changed.
import { createHash } from 'node:crypto'
import { breathe } from '../../host/breathe.ts'
import { batchesOf } from '../database.ts'

const maxCharacters = 32_000_000
const entryOverhead = 120
/** Few enough that reading them holds up the server's other work only briefly. */
const nodesAtOnce = 50
const charactersAtOnce = 500_000

export interface Extraction {
  /** Says what is taken. Undefined for what is too large to be worth keeping. */
  readonly key: string | undefined
  /** By certname. */
  read(certnames: string[]): Promise<Map<string, string>>
}

function* portionsOf<Node>(texts: ReadonlyMap<Node, string | undefined>): Generator<[Node, string][]> {
  let portion: [Node, string][] = []
  let size = 0
  for (const [node, text] of texts) {
    if (text === undefined) continue
    portion.push([node, text])
    if ((size += text.length) < charactersAtOnce) continue
    yield portion
    ;[portion, size] = [[], 0]
  }
  yield portion
}

export class Extracts {
  /** The least recently used is first. */
  private readonly kept = new Map<string, { readonly version: string | number; readonly text: string }>()
  private size = 0

  /** In the order of `nodes`, a few at a time. A node that has been forgotten meanwhile is left out. */
  async *of<Node extends { readonly certname: string }>(
    nodes: readonly Node[],
    versionOf: (node: Node) => string | number,
    { key, read }: Extraction,
  ): AsyncGenerator<[Node, string][]> {
    const prefix = key && createHash('sha256').update(key).digest('base64').slice(0, 22)
    const known = (node: Node): string | undefined =>
      prefix ? this.get(prefix + node.certname, versionOf(node)) : undefined
    for (const group of batchesOf(nodes, prefix ? 10 * nodesAtOnce : nodesAtOnce)) {
      const texts = new Map(group.map((node) => [node, known(node)]))
      const unknown = group.filter((node) => texts.get(node) === undefined)
      for (const batch of batchesOf(unknown, nodesAtOnce)) {
        const fresh = await read(batch.map(({ certname }) => certname))
        for (const node of batch) {
          const text = fresh.get(node.certname)
          texts.set(node, text)
          if (prefix && text !== undefined) this.set(prefix + node.certname, versionOf(node), text)
        }
        await breathe()
      }
      for (const portion of portionsOf(texts)) {
        yield portion
        await breathe()
      }
    }
  }

  private get(key: string, version: string | number): string | undefined {
    const entry = this.kept.get(key)
    if (entry?.version !== version) return undefined
    this.kept.delete(key)
    this.kept.set(key, entry)
    return entry.text
  }

  private set(key: string, version: string | number, text: string): void {
    this.drop(key)
    // A copy, since a part of a string keeps all of that string alive.
    this.kept.set(key, { version, text: Buffer.from(text).toString() })
    this.size += text.length + entryOverhead
    if (this.size <= maxCharacters) return
    // Many at once, as a Map is slow to find its first entry after removals.
    for (const oldest of this.kept.keys()) {
      if (this.size <= maxCharacters * 0.9) break
      this.drop(oldest)
    }
  }

  private drop(key: string): void {
    const entry = this.kept.get(key)
    if (entry) this.size -= entry.text.length + entryOverhead
    this.kept.delete(key)
  }
}
