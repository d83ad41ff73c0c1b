import { dotted } from '../../compiler/trace/through-data.ts'
import { cut } from '../../diagnostics/wording.ts'
import { inspect, toText } from '../../values/print.ts'
import { isArray, type Value } from '../../values/value.ts'
import { Hash } from '../../values/hash.ts'
import { shortPath } from '../plain-text.ts'
import { maxValueWidth, type Account, type LayerAccount, type OptionAccount, type SourceAccount } from './account.ts'

const brief = (value: Value): string => cut(inspect(value), maxValueWidth)

/** A long collection follows part by part. */
const wholeIfScalar = (value: Value): string =>
  isArray(value) || value instanceof Hash ? brief(value) : inspect(value)

/** Rows whose second column starts at one place, however wide a few of the first are. */
function columns(rows: readonly (readonly [string, string])[]): string[] {
  const width = rows.reduce(
    (widest, [left, right]) => (right && left.length <= 60 ? Math.max(widest, left.length) : widest),
    0,
  )
  return rows.map(([left, right]) => (right ? `${left.padEnd(width)}  ${right}` : left))
}

function headline({ key, value, similar_key }: Account): string {
  if (value === undefined) return `${key} has no value${similar_key ? `. Did you mean '${similar_key}'?` : ''}`
  return `${key} = ${wholeIfScalar(value)}`
}

function mergeLines({ strategy, chosen_by, merge_option, convert_to }: Account): string[] {
  const from = ({ entry, at }: OptionAccount): string => `the lookup_options of '${entry}' at ${shortPath(at)}`
  const lines: string[] = []
  if (chosen_by === 'lookup_options') {
    const options = merge_option!.value instanceof Hash ? new Hash(merge_option!.value) : new Hash()
    options.delete('strategy')
    lines.push(`Merge: ${strategy}${options.size > 0 ? ` ${inspect(options)}` : ''}, chosen by ${from(merge_option!)}`)
  } else {
    const chooser = {
      default: 'the default',
      caller: 'chosen by the caller',
      merge_behavior: 'chosen by merge_behavior',
    }
    lines.push(`Merge: ${strategy}, ${chooser[chosen_by]}${merge_option ? `, over ${from(merge_option)}` : ''}`)
  }
  if (convert_to) lines.push(`Converted to ${toText(convert_to.value)} by ${from(convert_to)}`)
  return lines
}

function remarkLines({ remarks }: SourceAccount): string[] {
  const lines = remarks.map((one) =>
    typeof one === 'string'
      ? one
      : `%{${one.expression}} is ${brief(one.value)}${one.at ? `, from ${shortPath(one.at)}` : ''}`,
  )
  return [...new Set(lines)]
}

function sourceRows(source: SourceAccount, backend: string): [string, string][] {
  const { location, written, outcome, found } = source
  const place = `    ${shortPath(found?.at ?? location ?? backend)}`
  const words = { 'no-file': 'no such file', 'no-key': 'no such key', 'not-asked': 'not asked' }
  const said = found ? `${outcome}: ${brief(found.value)}` : words[outcome as keyof typeof words]
  const pattern = written?.includes('%{') ? `  (from ${written})` : ''
  return [[place, said + pattern], ...remarkLines(source).map((remark): [string, string] => ['', `  ${remark}`])]
}

function layerLines({ layer, module, config, levels }: LayerAccount): string[] {
  const titles: Record<string, string> = {
    global: 'Global layer',
    inventory: 'Inventory',
    environment: 'Environment layer',
    module: `Module ${module}`,
    'module defaults': `Module ${module}, default_hierarchy`,
  }
  const rows = levels.flatMap(({ name, backend, patterns, sources }): [string, string][] => [
    [`  ${name}`, ''],
    ...sources.flatMap((source) => sourceRows(source, backend)),
    ...(sources.length === 0 ? [[`    ${patterns.join(', ')}`, 'names no file'] as [string, string]] : []),
  ])
  return [`${titles[layer]} (${shortPath(config)})${levels.length === 0 ? ' has no levels' : ''}`, ...columns(rows)]
}

function knockoutLines({ knockouts }: Account): string[] {
  return knockouts.flatMap(({ mark, removed }) => {
    const by = `${brief(mark.value)} at ${shortPath(mark.at)}`
    if (removed.length === 0) return [`${by} knocked out nothing`]
    return removed.map(({ value, at }) => `${brief(value)} at ${shortPath(at)} was knocked out by ${by}`)
  })
}

function partLines({ parts }: Account): string[] {
  return columns(
    parts.flatMap(({ path, value, at, outranks }): [string, string][] => [
      [`  ${shortPath(at)}`, (path.length === 0 ? '' : `${dotted(path)} = `) + wholeIfScalar(value)],
      ...outranks.map((loser): [string, string] => ['', `  outranks ${brief(loser.value)} at ${shortPath(loser.at)}`]),
    ]),
  )
}

const paragraphs = (...groups: readonly (readonly string[])[]): string =>
  groups.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n')

const titled = (title: string, lines: readonly string[]): string[] => (lines.length > 0 ? [title, ...lines] : [])

/** For `--explain`: every level that was tried. */
export function explanationText(account: Account): string {
  return paragraphs(
    [headline(account), ...mergeLines(account)],
    ...account.layers.map((layer) => layerLines(layer)),
    account.layers.length === 0 ? ['No layer has a hiera.yaml.'] : [],
    knockoutLines(account),
    titled('The result comes from', partLines(account)),
  )
}

/** For `--explain-options`. `key` is the key whose entry is wanted. */
export function optionsText(account: Account, key: string | undefined, entry: string | undefined): string {
  const applies = entry === undefined ? `No entry applies to ${key}.` : `The entry '${entry}' applies to ${key}.`
  return paragraphs(
    [
      'lookup_options, merged as hashes: a higher level replaces a whole entry',
      ...(key === undefined ? [] : [applies]),
    ],
    ...account.layers.map((layer) => layerLines(layer)),
    titled('The result comes from', partLines(account)),
  )
}

/** For `why`: only what made the value. */
export function summaryText(account: Account): string {
  const sources = account.layers.flatMap(({ levels }) => levels.flatMap((level) => level.sources))
  const remarks = sources.flatMap((source) =>
    source.found ? remarkLines(source).map((line) => `At ${shortPath(source.found!.at)}, ${line}`) : [],
  )
  const plain = account.chosen_by === 'default' && !account.convert_to
  return paragraphs(
    [headline(account), ...partLines(account)],
    [...(plain ? [] : mergeLines(account)), ...knockoutLines(account), ...remarks],
  )
}
