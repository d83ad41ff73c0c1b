// What `validate` found, as text, JSON and Markdown.
import type { Diagnostic, Note } from '../../diagnostics/diagnostic.ts'
import { formatPlace, locate, type Place } from '../../diagnostics/source.ts'
import { counted } from '../../diagnostics/wording.ts'
import type { Finding } from '../../review/validate/findings.ts'
import type { Verdict } from '../../review/validate/validation.ts'
import { shortPath } from '../plain-text.ts'
import { code, text, withinComment } from './markdown.ts'
import { nodeList } from './nodes.ts'

export interface Report extends Verdict {
  readonly environment: string
  readonly files: number
  /** One node was named, and no fleet. */
  readonly isSingle: boolean
  /** How many nodes were left out, by their environment. */
  readonly elsewhere: ReadonlyMap<string, number>
  /** Paths below it are shown relative to it. */
  readonly cwd: string
}

const mostResourcesNamed = 3
const mostNotesInComment = 45

const countOf = (findings: readonly Finding[], wanted: Diagnostic['severity']): number =>
  findings.filter(({ severity }) => severity === wanted).length

export function summary({ findings, nodes, files, isSingle }: Report): string {
  const severities = (['error', 'warning'] as const).filter((severity) => countOf(findings, severity) > 0)
  const verdict = severities.map((severity) => counted(countOf(findings, severity), severity)).join(' and ')
  let catalogs = nodes.length > 0 ? ` and the ${nodes.length === 1 ? 'catalog' : 'catalogs'} of ` : ''
  if (isSingle) {
    const { name, resources } = nodes[0]!
    catalogs += `${name} (${resources === undefined ? 'it does not compile' : counted(resources, 'resource')})`
  } else if (nodes.length > 0) {
    const failing = nodes.filter(({ hasErrors }) => hasErrors).length
    catalogs += `${counted(nodes.length, 'node')}${failing > 0 ? ` (${failing} would fail)` : ''}`
  }
  return `Checked ${counted(files, 'file')}${catalogs}: ${verdict || 'no faults'}`
}

function alikeText({ alike }: Finding, show = (name: string): string => name): string | undefined {
  if (alike.length === 0) return undefined
  const rest = alike.length > mostResourcesNamed ? ` and ${alike.length - mostResourcesNamed} more` : ''
  return `likewise ${alike.slice(0, mostResourcesNamed).map(show).join(', ')}${rest}`
}

/** As a diagnostic, with its nodes among the notes. `total` is how many were checked, or 0 to name none. */
export function withNodes(finding: Finding, total: number, most?: number): Diagnostic {
  const { nodes, notes = [] } = finding
  const more = [alikeText(finding), total > 0 && nodes.length > 0 && `on ${nodeList(nodes, total, { most })}`]
  return { ...finding, notes: [...notes, ...more.flatMap((message): Note[] => (message ? [{ message }] : []))] }
}

export function asJson(report: Report): string {
  const { findings, inInstalled, nodes, cwd } = report
  const place = (at: Place | undefined): { file: string | null; line: number | null } => ({
    file: at ? shortPath(locate(at).file, cwd) : null,
    line: (at && locate(at).line) ?? null,
  })
  const fault = (finding: Finding): object => ({
    code: finding.code,
    severity: finding.severity,
    message: finding.message,
    ...place(finding.at),
    notes: (finding.notes ?? []).map(({ message, at }) => ({ message, ...place(at) })),
    help: finding.help ?? null,
    nodes: finding.nodes,
    alike: finding.alike,
  })
  const whole = {
    version: 1,
    ok: countOf(findings, 'error') === 0,
    environment: report.environment,
    files: report.files,
    errors: countOf(findings, 'error'),
    warnings: countOf(findings, 'warning'),
    faults: findings.map(fault),
    installed_module_warnings: inInstalled.map(fault),
    nodes: nodes.map(({ name, resources, hasErrors }) => ({ name, ok: !hasErrors, resources: resources ?? null })),
    left_out: Object.fromEntries([...report.elsewhere].sort()),
  }
  return JSON.stringify(whole, undefined, 2)
}

export function asMarkdown(report: Report): string {
  const { findings, nodes, cwd } = report
  const place = (at: Place): string => code(shortPath(formatPlace(at), cwd))
  const block = (finding: Finding): string => {
    const { severity, message, at, notes = [], help } = finding
    const points = [
      ...notes.slice(0, mostNotesInComment).map((note) => text(note.message) + (note.at ? ` (${place(note.at)})` : '')),
      alikeText(finding, code),
      finding.nodes.length > 0 && `on ${nodeList(finding.nodes, nodes.length, { show: code })}`,
      help && text(help),
    ]
    const head = `**${severity === 'error' ? 'Error' : 'Warning'}**${at ? ` at ${place(at)}` : ''}: ${text(message)}`
    const list = points.flatMap((point) => (point ? `- ${point}` : []))
    return list.length > 0 ? `${head}\n\n${list.join('\n')}` : head
  }
  const title = `### bunraku validate ${countOf(findings, 'error') > 0 ? 'failed' : 'passed'}`
  return withinComment(
    [title, `${text(summary(report))}.`, ...findings.map(block)],
    (count) => `${count} more did not fit in a comment. \`--render-as json\` has them all.`,
  )
}
