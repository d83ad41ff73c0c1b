// CFEngine's module protocol: what a probe prints, one directive to a line.
import { parseJson } from '../data/json.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { isArray, type Value } from '../values/value.ts'

export interface Published {
  readonly context: string
  /** The name, then the keys of `=name[a][b]=text`. */
  readonly path: readonly string[]
  readonly value: Value
  /** The attribute of the inventory that it belongs to, if any. */
  readonly inventory: string | undefined
}

export interface ProbeOutput {
  readonly values: Published[]
  /** Lines that are not directives, or are malformed, by number. Their text is not repeated: it may be secret. */
  readonly ignored: { readonly line: number; readonly why: string; readonly malformed: boolean }[]
}

export type DataFileReader = (path: string) => Value

const malformed = (why: string): Problem => problem('bad-probe-line', why)

function assignment(line: string): { path: string[]; text: string } {
  const match = /^.([^=[\]]+)((?:\[[^\]]*\])*)=(.*)$/s.exec(line)
  if (!match || !match[1]!.trim()) throw malformed(`expected ${line[0]}NAME=VALUE`)
  const keys = match[2] ? match[2].slice(1, -1).split('][') : []
  return { path: [match[1]!.trim(), ...keys], text: match[3]! }
}

function list(text: string): string[] {
  const body = /^\{(.*)\}$/s.exec(text.trim())?.[1]?.trim()
  const item = /(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')\s*(?:,\s*|$)/y
  const items: string[] = []
  while (body === undefined || item.lastIndex < body.length) {
    const match = body === undefined ? null : item.exec(body)
    if (!match) throw malformed('expected a list such as { "a", "b" }')
    items.push((match[1] ?? match[2]!).replace(/\\(["'\\])/g, '$1'))
  }
  return items
}

function container(text: string): Value {
  let value: Value = null
  try {
    value = parseJson(new Source('probe', text)).value
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
  }
  if (isArray(value) || value instanceof Hash) return value
  throw malformed('expected a JSON object or array')
}

function inventoryOf(tags: readonly string[]): string | undefined {
  const name = tags.find((tag) => tag.startsWith('attribute_name='))?.slice('attribute_name='.length)
  return tags.includes('inventory') && name !== 'none' ? name : undefined
}

export function parseProbeOutput(output: string, title: string, readData: DataFileReader): ProbeOutput {
  const result: ProbeOutput = { values: [], ignored: [] }
  let context = title
  let inventory: string | undefined
  const publish = (path: readonly string[], value: Value): unknown =>
    result.values.push({ context, path, value, inventory })
  const readers: Readonly<Record<string, (text: string) => Value>> = {
    '=': (text) => text,
    '@': list,
    '%': container,
    '&': (path) => readData(path.trim()),
  }

  function directive(line: string): boolean {
    const mark = line[0]!
    const setting = /^\^(context|meta|persistence)=(.*)$/.exec(line)
    const read = readers[mark]
    if (read) {
      const { path, text } = assignment(line)
      publish(path, read(text))
    } else if (mark === '+' || mark === '-') {
      const names = line
        .slice(1)
        .trim()
        .split(/\s*,\s*/)
      if (!names.every((name) => /^[\w.:@/-]+$/.test(name) && /\w/.test(name))) return false
      for (const name of names) publish([name], mark === '+')
    } else if (setting?.[1] === 'context') {
      if (!setting[2]!.trim()) throw malformed('expected ^context=NAME')
      context = setting[2]!.trim()
    } else if (setting?.[1] === 'meta') inventory = inventoryOf(setting[2]!.trim().split(/\s*,\s*/))
    // `^persistence` is accepted and has no effect, since a probe runs in every run.
    else return setting !== null
    return true
  }

  const lines = output.replace(/^\uFEFF/, '').split(/\r?\n/)
  lines.forEach((text, index) => {
    try {
      if (text.trim() && !directive(text))
        result.ignored.push({ line: index + 1, why: 'it is no directive', malformed: false })
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      result.ignored.push({ line: index + 1, why: thrown.message, malformed: true })
    }
  })
  return result
}
