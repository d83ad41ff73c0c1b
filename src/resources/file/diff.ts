import { isUtf8 } from 'node:buffer'

const maxDiffBytes = 1024 * 1024
/** Finding a diff takes time in proportion to the square of this. */
const maxChangedLines = 2000

async function gather(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Buffer | undefined> {
  const parts: Buffer[] = []
  let size = 0
  for await (const chunk of chunks) {
    size += chunk.length
    if (size > maxDiffBytes) return undefined
    parts.push(chunk)
  }
  return Buffer.concat(parts)
}

export async function unifiedDiff(
  path: string,
  before: Iterable<Buffer>,
  after: Iterable<Buffer> | AsyncIterable<Buffer>,
): Promise<string> {
  const [old, fresh] = [await gather(before), await gather(after)]
  if (!old || !fresh) return 'The content is too large to show the difference.\n'
  if ([old, fresh].some((bytes) => bytes.includes(0) || !isUtf8(bytes))) return 'The content is not text.\n'
  const { createPatch } = await import('diff')
  const options = { context: 3, maxEditLength: maxChangedLines }
  const patch = createPatch(path, old.toString(), fresh.toString(), undefined, undefined, options)
  return patch?.slice(patch.indexOf('\n--- ') + 1) ?? 'Too many lines differ to show them.\n'
}
