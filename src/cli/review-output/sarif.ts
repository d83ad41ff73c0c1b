// What `validate` found as SARIF 2.1.0, which code hosts show beside the lines of a pull request.
import * as path from 'node:path'
import { pathToFileURL } from 'node:url'
import { version } from '../../../package.json'
import { locate, type Place } from '../../diagnostics/source.ts'
import type { Finding } from '../../review/validate/findings.ts'
import { shortPath } from '../plain-text.ts'
import { withNodes, type Report } from './verdict.ts'

const sourceRoot = 'SRCROOT'

/** In a message, square brackets would make a link and braces a placeholder. */
const plainText = (text: string): string => text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&')

/** Undefined for a place that is not a file, such as a classifier's answer. */
function physicalLocation(at: Place | undefined, cwd: string): object | undefined {
  const { file = '', line = 1 } = at ? locate(at) : {}
  if (!path.isAbsolute(file)) return undefined
  const relative = shortPath(file, cwd)
  const artifactLocation =
    relative === file
      ? { uri: pathToFileURL(file).href }
      : { uri: relative.split('/').map(encodeURIComponent).join('/'), uriBaseId: sourceRoot }
  return { artifactLocation, region: { startLine: line } }
}

/** GitHub asks for all three texts. What a fault is, and how to mend it, is in each result's own message. */
function ruleOf(id: string): object {
  return {
    id,
    shortDescription: { text: id[0]!.toUpperCase() + id.slice(1).replaceAll('-', ' ') },
    fullDescription: { text: `A fault that bunraku validate reports under the code ${id}.` },
    help: { text: "The result's message names the cause, and the way out where one is known." },
  }
}

/** `anchor` is where to show a fault that has no place, since hosts refuse a result without one. */
export function asSarif({ findings, nodes, cwd }: Report, anchor: string): string {
  const rules = [...new Set(findings.map(({ code }) => code))].sort()
  const result = (finding: Finding): object => {
    const { code, severity, message, at, notes = [], help } = withNodes(finding, nodes.length)
    const places = [at, ...notes.map((note) => note.at), { file: anchor }]
    const main = places.map((place) => physicalLocation(place, cwd)).find(Boolean)
    const related: object[] = []
    const lines = notes.map((note) => {
      const [text, location] = [plainText(note.message), physicalLocation(note.at, cwd)]
      if (!location) return text
      related.push({ id: related.length + 1, physicalLocation: location, message: { text } })
      return `[${text}](${related.length})`
    })
    return {
      ruleId: code,
      ruleIndex: rules.indexOf(code),
      level: severity,
      message: { text: [plainText(message), ...lines, ...(help ? [plainText(help)] : [])].join('\n') },
      locations: [{ physicalLocation: main }],
      relatedLocations: related,
      properties: { nodes: finding.nodes },
    }
  }
  const driver = { name: 'bunraku', semanticVersion: version, rules: rules.map(ruleOf) }
  const run = {
    tool: { driver },
    originalUriBaseIds: { [sourceRoot]: { uri: pathToFileURL(path.join(cwd, '/')).href } },
    results: findings.map(result),
  }
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    undefined,
    2,
  )
}
