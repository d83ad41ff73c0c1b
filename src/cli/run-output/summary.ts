import { referenceTo } from '../../catalog/catalog.ts'
import { labelOf, summaryOf } from '../../catalog/report-shapes.ts'
import { hasEvent, type Report, type ResourceStatus } from '../../catalog/report.ts'

const failuresNamed = 5

/** In the order in which they are listed. A resource counts under the first that fits. */
const outcomes = ['failed', 'changed', 'refreshed', 'would change', 'skipped', 'left out', 'unchanged'] as const

function outcomeOf(status: ResourceStatus): (typeof outcomes)[number] {
  const { skipped, refresh, events } = status
  if (hasEvent(status, 'failure')) return 'failed'
  if (hasEvent(status, 'success')) return refresh === 'done' && events.length === 1 ? 'refreshed' : 'changed'
  if (hasEvent(status, 'noop')) return 'would change'
  if (skipped === 'tags' || skipped === 'schedule' || skipped === 'apply_if') return 'left out'
  return skipped ? 'skipped' : 'unchanged'
}

/** The last thing that a run says. */
export function closingWords(report: Report): string {
  const { resources, errors, completed, noop, phases } = report
  if (!completed && resources.length === 0) {
    return `Nothing was applied, because of ${errors.length === 1 ? 'this error' : `these ${errors.length} errors`}`
  }
  const all = resources.map(outcomeOf)
  const counts = outcomes.flatMap((outcome) => {
    const count = all.filter((one) => one === outcome).length
    return count > 0 ? `${count} ${outcome}` : []
  })
  const failed = resources.filter((_, index) => all[index] === 'failed')
  const named = failed.slice(0, failuresNamed).map((status) => `\n  failed: ${referenceTo(status)}`)
  if (failed.length > named.length) named.push(`\n  and ${failed.length - named.length} more`)
  const verb = !completed ? 'Stopped after' : noop ? 'Checked catalog (noop) in' : 'Applied catalog in'
  const seconds = (phases['catalog_application'] ?? 0).toFixed(2)
  return `${verb} ${seconds} seconds: ${counts.join(', ') || 'no resources'}${named.join('')}`
}

/** The table of `--summarize`, laid out as Puppet's is because scripts read it. Zeros are left out. */
export function summaryTable(report: Report): string {
  const sections = Object.entries(summaryOf(report)).sort(([a], [b]) => (a < b ? -1 : 1))
  const lines = sections.flatMap(([section, figures]) => {
    const rows = Object.entries(figures).filter(([, figure]) => figure !== 0 && figure !== null)
    const size = ([name, figure]: (typeof rows)[number]): number =>
      name === 'total' ? Number.MAX_VALUE : typeof figure === 'number' && section !== 'version' ? figure : 0
    const texts = rows
      .sort((a, b) => size(a) - size(b))
      .map(([name, figure]) => {
        const text = section === 'time' && name !== 'last_run' ? Number(figure).toFixed(2) : figure
        return `   ${`${labelOf(name)}:`.padStart(15)} ${text}`
      })
    return [`${labelOf(section)}:`, ...texts]
  })
  return `${lines.join('\n')}\n`
}
