// What a report says of its run, in one shape for our agent and for Puppet's.
import { problem } from '../diagnostics/diagnostic.ts'

export interface RunError {
  readonly message: string
  readonly file: string | null
  readonly line: number | null
}

export interface RunCatalog {
  /** `fresh`, `cached` or `none`. */
  readonly source: string
  /** `compile_failed`, `invalid` or `unreachable`. */
  readonly problem: string | null
  readonly age_seconds: number | null
  readonly code_id: string | null
}

/** It is stored and shown as JSON, so its names are those of reports. */
export interface Run {
  /** `changed`, `unchanged` or `failed`. */
  readonly status: string
  /** When the run began, by the node's clock, in ISO 8601. */
  readonly time: string
  readonly environment: string | null
  readonly noop: boolean
  readonly transaction_uuid: string | null
  readonly configuration_version: string | null
  readonly catalog: RunCatalog
  /** The report's counts of resources: `total`, `changed`, `failed` and so on. */
  readonly resources: Readonly<Record<string, number>>
  readonly errors: readonly RunError[]
}

/** What else decides whether a run counts for the converged view, and what it brings there. */
export interface Extent {
  readonly catalogUuid: string | null
  /** It was cut short, had a tag filter, or skipped something as unresolved. */
  readonly isPartial: boolean
  /** Of each resource that was skipped with no reason given: its containers, and then itself. */
  readonly unexplainedSkips: readonly (readonly string[])[]
  readonly inventory: ReadonlyMap<string, readonly string[]>
}

type Fields = Readonly<Record<string, unknown>>

// The whole report is kept too. These bound only the part that is read with every node.
const maxErrors = 100
const maxMessageLength = 4000

/** In characters. Every compile that finds the node is handed its inventory. */
const maxInventoryLength = 2 ** 20

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {})
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [])
const textOf = (value: unknown): string | null => (typeof value === 'string' ? value.slice(0, maxMessageLength) : null)
const numberOf = (value: unknown): number | null => (typeof value === 'number' ? value : null)
/** For text that becomes a key in the database. */
const wordOf = (value: unknown): string | null =>
  typeof value === 'string' && /^[\w.:-]{1,255}$/.test(value) ? value : null

function errorOf({ message, file, line }: Fields): RunError {
  return { message: textOf(message) ?? '', file: textOf(file), line: numberOf(line) }
}

function loggedErrors(report: Fields): RunError[] {
  return listOf(report['logs'])
    .map(fieldsOf)
    .filter(({ level }) => level === 'err' || level === 'alert' || level === 'emerg' || level === 'crit')
    .map((log) => {
      const [source, message] = [textOf(log['source']), textOf(log['message']) ?? '']
      return errorOf({ ...log, message: source?.startsWith('/') ? `${source}: ${message}` : message })
    })
}

function resourceCounts(report: Fields): Record<string, number> {
  const triples = listOf(fieldsOf(fieldsOf(report['metrics'])['resources'])['values'])
    .slice(0, 20)
    .map(listOf)
  return Object.fromEntries(
    triples.flatMap(([name, , count]) => (wordOf(name) && typeof count === 'number' ? [[name, count]] : [])),
  )
}

/** Puppet's agent has no field for why it had no fresh catalog, so that is read from what it logged. */
function puppetCatalog(report: Fields, errors: readonly RunError[]): Fields {
  const status = report['cached_catalog_status']
  const failedFetch = errors.find(({ message }) => message.startsWith('Could not retrieve catalog from remote server'))
  const wasApplied = Object.keys(fieldsOf(report['resource_statuses'])).length > 0
  const wasRefused = !wasApplied && errors.some(({ message }) => message.startsWith('Failed to apply catalog'))
  const wasCompiled = failedFetch !== undefined && /Error 500 on SERVER/.test(failedFetch.message)
  const isCached = status === 'on_failure' || status === 'explicitly_requested'
  const hadNone = wasRefused || (!wasApplied && report['status'] === 'failed')
  return {
    source: hadNone ? 'none' : isCached ? 'cached' : 'fresh',
    problem: wasCompiled
      ? 'compile_failed'
      : failedFetch || status === 'on_failure'
        ? 'unreachable'
        : wasRefused
          ? 'invalid'
          : null,
    age_seconds: hadNone || isCached ? null : 0,
    code_id: report['code_id'],
  }
}

const stringsOf = (value: unknown): string[] => listOf(value).filter((each) => typeof each === 'string')

/** A resource that another one generated has a container but no file, and is skipped whenever that one is. */
function skippedPaths(report: Fields): string[][] {
  return Object.entries(fieldsOf(report['resource_statuses'])).flatMap(([reference, status]) => {
    const { skipped, file, containment_path } = fieldsOf(status)
    const containers = stringsOf(containment_path).slice(0, -1)
    return skipped === true && (file || containers.length === 0) ? [[...containers, reference]] : []
  })
}

function inventoryOf(report: Fields): Map<string, string[]> {
  const inventory = new Map<string, string[]>()
  let length = 0
  for (const [name, given] of Object.entries(fieldsOf(report['inventory']))) {
    const values = stringsOf(given)
    const own = JSON.stringify([name, values]).length
    if (length + own > maxInventoryLength) continue
    inventory.set(name, values)
    length += own
  }
  return inventory
}

function extentOf(report: Fields): Extent {
  const { partial } = report
  return {
    catalogUuid: wordOf(report['catalog_uuid']),
    isPartial: partial === true || report['transaction_completed'] === false,
    unexplainedSkips: typeof partial === 'boolean' ? [] : skippedPaths(report),
    inventory: inventoryOf(report),
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message would quote the report.
    throw problem('bad-report', 'The report is not valid JSON')
  }
}

function runOf(certname: string, report: Fields): Run {
  const time = new Date(textOf(report['time']) ?? NaN)
  const status = wordOf(report['status'])
  if (Number.isNaN(time.getTime()) || status === null)
    throw problem('bad-report', 'The report lacks its time or its status')
  if (report['host'] !== certname) throw problem('bad-report', `The report's host is not ${certname}`)
  const stated = listOf(report['errors']).map((each) => errorOf(fieldsOf(each)))
  const errors = stated.length > 0 ? stated : loggedErrors(report)
  const catalog = isFields(report['catalog']) ? report['catalog'] : puppetCatalog(report, errors)
  const version = report['configuration_version']
  return {
    status,
    time: time.toISOString(),
    environment: wordOf(report['environment']),
    noop: report['noop'] === true,
    transaction_uuid: wordOf(report['transaction_uuid']),
    configuration_version: typeof version === 'number' ? String(version) : textOf(version),
    catalog: {
      source: wordOf(catalog['source']) ?? 'none',
      problem: wordOf(catalog['problem']),
      age_seconds: numberOf(catalog['age_seconds']),
      code_id: wordOf(catalog['code_id']),
    },
    resources: resourceCounts(report),
    errors: errors.slice(0, maxErrors),
  }
}

export function readReport(certname: string, text: string): { run: Run; extent: Extent } {
  const report = fieldsOf(parse(text))
  return { run: runOf(certname, report), extent: extentOf(report) }
}
