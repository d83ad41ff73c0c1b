import { formatPlace } from '../../diagnostics/source.ts'
import { counted } from '../../diagnostics/wording.ts'
import type { ChangeGroup, FleetDiff } from '../../review/diff/diff.ts'
import { code, details, fence, maxCommentLength, text } from '../review-output/markdown.ts'
import { nodeList } from '../review-output/nodes.ts'
import {
  condensed,
  countsOf,
  omittedHeading,
  faultLead,
  leadOf,
  linesOf,
  marks,
  partsOf,
  placeOf,
  pluginsHeading,
  puppetfileLine,
  reasonOf,
  remarkOf,
  sentenceOf,
  sideName,
  verdictOf,
  visible,
  type GroupChange,
  type Part,
  type Shown,
} from './wording.ts'

/** A longer block is folded. */
const maxOpenLines = 30
/** A block is left out of a comment whole or not at all, so none should be most of one. */
const maxBlockLength = 12_000

/** Hosts colour a line of a `diff` block by its first character. */
function changeLines(change: GroupChange, node: string, shown: Shown): string[] {
  const remark = visible(remarkOf(change, node, shown.catalogs !== undefined))
  if (!('attributes' in change)) return [`! ${sentenceOf(change, visible, shown.isFull)}${remark}`]
  const lines = linesOf(change, shown.isFull).map(({ kind, text: line }) =>
    kind === 'diff' && !line.startsWith('@')
      ? `${line[0]}       ${line.slice(1)}`
      : `${kind === 'diff' ? '      ' : '    '}${line}`,
  )
  return [`${change.kind === 'changed' ? '!' : marks[change.kind]} ${visible(change.resource)}${remark}`, ...lines]
}

function partBlocks(part: Part, node: string, shown: Shown): string[] {
  const causes = part.causes.map(
    (cause) => `${leadOf(cause)}${code(placeOf(cause))}${cause.text ? `: ${code(cause.text)}` : ''}`,
  )
  const heading = causes.length > 0 ? causes.join('\\\n') : text(reasonOf(part))
  const batches: { changes: GroupChange[]; lines: string[]; length: number }[] = []
  for (const change of part.changes) {
    const lines = changeLines(change, node, shown)
    const { length } = lines.join('\n')
    if ((batches.at(-1)?.length ?? Infinity) + length > maxBlockLength)
      batches.push({ changes: [], lines: [], length: 0 })
    const batch = batches.at(-1)!
    batch.changes.push(change)
    batch.lines = batch.lines.concat(lines)
    batch.length += length
  }
  return batches.map(({ changes, lines }, index) => {
    const block = fence(lines.join('\n'), 'diff')
    return `${index === 0 ? `${heading}\n\n` : ''}${lines.length > maxOpenLines ? details(countsOf(changes), block) : block}`
  })
}

const bullets = (heading: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`${heading}\n\n${lines.map((line) => `- ${line}`).join('\n')}`] : []

const nodesOf = (nodes: readonly string[], shown: Shown): string =>
  nodeList(nodes, shown.nodes.total, { show: code, ...(shown.isFull && { most: Infinity }) })

function groupBlocks(group: ChangeGroup, shown: Shown): string[] {
  const refreshes = group.changes.flatMap((change) =>
    change.kind === 'refreshed' ? sentenceOf(change, code, shown.isFull) : [],
  )
  // What restarts is what a reviewer must not miss, and a long comment is cut at its end.
  const [first, ...rest] = [
    ...bullets('**Will be refreshed**', refreshes),
    ...partsOf(group).flatMap((part) => partBlocks(part, group.nodes[0]!, shown)),
  ]
  return [`#### On ${nodesOf(group.nodes, shown)}\n\n${first}`, ...rest]
}

function faultBlock({ side, fault, nodes }: FleetDiff['faults'][number], shown: Shown): string {
  const { severity, message, at, notes = [], help } = fault
  const lines = [
    ...(at ? [`at ${code(formatPlace(at))}`] : []),
    ...notes.map((note) => `${text(note.message)}${note.at ? ` (${code(formatPlace(note.at))})` : ''}`),
    ...(nodes.length > 0 ? [`${text(faultLead(side))} ${nodesOf(nodes, shown)}`] : []),
    ...(help ? [text(help)] : []),
  ]
  const heading = `**${severity === 'error' ? 'Error' : 'Warning'}:** ${text(message)}`
  return bullets(heading, lines)[0] ?? heading
}

/** Whole blocks from the start, so that no change stands under another's heading. */
function fitted(blocks: readonly string[]): string {
  const omitted = (count: number): string =>
    `${counted(count, 'more part')} would not fit in a comment. Run ${code('bunraku diff')} to see all.`
  let room = maxCommentLength - omitted(blocks.length).length
  const count = blocks.findIndex((block) => (room -= block.length + 2) < 0)
  return (count < 0 ? blocks : [...blocks.slice(0, count), omitted(blocks.length - count)]).join('\n\n')
}

export function diffMarkdown(shown: Shown): string {
  const { from, to } = shown.setup
  const old = 'root' in from ? code(sideName(from)) : `Puppet's catalogs in ${code(shown.catalogs!)}`
  const { groups, omitted } = condensed(shown, code)
  const blocks = [
    `### ${text(verdictOf(shown))}\n\nFrom ${old} to ${code(sideName(to))}.`,
    ...shown.faults.map((fault) => faultBlock(fault, shown)),
    ...bullets(
      '**The Puppetfile has changed**',
      shown.puppetfile.map((change) => puppetfileLine(change, code)),
    ),
    ...bullets(`**${pluginsHeading}**`, shown.plugins.map(code)),
    ...groups.flatMap((group) => groupBlocks(group, shown)),
    ...bullets(`**${omittedHeading}**`, omitted),
  ]
  return shown.isFull ? blocks.join('\n\n') : fitted(blocks)
}
