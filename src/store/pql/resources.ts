// The rows of `resources`, from the stored catalogs.
import { createHash } from 'node:crypto'
import type { Field, Filter } from '../../compiler/pql/tree.ts'
import { Problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../../values/hash.ts'
import { fromRichData } from '../../values/json.ts'
import { identityOf, type Value } from '../../values/value.ts'
import { bodyLines, lineStart, markOf } from '../catalogs/body.ts'
import type { Queries } from '../database.ts'
import { hashIn } from '../views/hash-in.ts'
import type { Extraction } from './extracts.ts'
import { possibleTexts, type Row } from './filter.ts'

type Selector = readonly [type: string, title?: string]

const maxSelectors = 20

/** The types, with titles where it says them, to which a filter confines its rows. */
function selectorsOf(filter: Filter | undefined): Selector[] | undefined {
  const [types, titles] = ['type', 'title'].map((root) => possibleTexts(filter, root))
  if (!types || types.length > maxSelectors) return undefined
  if (!titles || types.length * titles.length > maxSelectors) return types.map((type) => [type])
  return types.flatMap((type) => titles.map((title): Selector => [type, title]))
}

export function marksOf(filter: Filter | undefined): string[] | undefined {
  return selectorsOf(filter)?.map((selector) => markOf(...selector))
}

/** Parameters are most of a line, and all else that a query can name comes before them. */
function withoutParameters(line: string): string {
  const end = line.indexOf(',"parameters":')
  return end < 0 ? line : `${line.slice(0, end)}}`
}

export function needsParameters(fields: readonly Field[]): boolean {
  return fields.some(({ root }) => root === 'parameters' || root === 'resource')
}

/** `fields` are all that the query reads. */
export function resourcesFor(queries: Queries, filter: Filter | undefined, fields: readonly Field[]): Extraction {
  const isWhole = needsParameters(fields)
  const starts = selectorsOf(filter)?.map((selector) => lineStart(...selector))
  return {
    key: starts && `resources ${isWhole} ${starts.join()}`,
    async read(certnames) {
      const rows = await queries.selectFrom('catalog_bodies').selectAll().where('certname', 'in', certnames).execute()
      const found = new Map<string, string>()
      for (const { certname, body } of rows) {
        const { resources } = await bodyLines(body)
        const lines = starts ? resources.filter((line) => starts.some((start) => line.startsWith(start))) : resources
        found.set(certname, (isWhole ? lines : lines.map(withoutParameters)).join('\n'))
      }
      return found
    },
  }
}

/** PuppetDB has the text of a value that JSON lacks. One whose type only its own code knows stays as rich data. */
function plain(data: Value): Value {
  try {
    return fromRichData(data)
  } catch (thrown) {
    if (thrown instanceof Problem) return data
    throw thrown
  }
}

function resourceRow(line: string, ofNode: Row): Row {
  const fields = hashIn(line)
  const withheld = (fields.get('redacted_parameters') ?? []) as readonly Value[]
  const given = [...((fields.get('parameters') as Hash | undefined) ?? [])].filter(([name]) => !withheld.includes(name))
  const parameters = new Hash(line.includes('"__ptype"') ? given.map(([name, data]) => [name, plain(data)]) : given)
  return (root) => {
    switch (root) {
      case 'certname':
      case 'environment':
      case 'node_state':
        return ofNode(root)
      case 'parameters':
        return parameters
      case 'resource':
        return createHash('sha1')
          .update(identityOf([fields.get('type')!, fields.get('title')!, parameters]))
          .digest('hex')
      default:
        return fields.get(root) ?? null
    }
  }
}

export function resourceRows(text: string, ofNode: Row): Row[] {
  return text === '' ? [] : text.split('\n').map((line) => resourceRow(line, ofNode))
}

/** The parameters that a row lacks, as they hold secrets, and that one of `fields` names. */
export function withheldFrom(row: Row, fields: readonly Field[]): readonly string[] {
  const withheld = (row('redacted_parameters') ?? []) as readonly string[]
  return withheld.filter((name) => fields.some(({ root, path }) => root === 'parameters' && (path[0] ?? name) === name))
}
