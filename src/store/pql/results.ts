// From the rows that pass a filter to an answer: projection, groups, order and limit.
import { isCount, type Query } from '../../compiler/pql/tree.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { toJson } from '../../values/json.ts'
import type { Value } from '../../values/value.ts'
import { compareValues } from './compare.ts'
import { keyOfAll, valueOf, type Row } from './filter.ts'
import { withheldFrom } from './resources.ts'

const maxMegabytes = 64
const rowOverhead = 50

/** What is kept of a row, given a value for each column and the secret parameters that those lack. */
export type Keep = (values: readonly Value[], withheld: readonly Value[]) => string

interface Result {
  readonly sortBy: readonly Value[]
  readonly text: string
}

interface Group {
  readonly sortBy: readonly Value[]
  readonly values: Value[]
}

/** As in PostgreSQL, null comes last. */
const compareForSorting = (left: Value, right: Value): number =>
  left === null || right === null ? Number(left === null) - Number(right === null) : compareValues(left, right)

export function asJson({ columns }: Query): Keep {
  const names = columns.map(({ name }) => JSON.stringify(name))
  return (values, withheld) => {
    const fields = values.map((value, index) => `${names[index]}:${toJson(value)}`)
    if (withheld.length > 0) fields.push(`"redacted_parameters":${toJson(withheld)}`)
    return `{${fields.join()}}`
  }
}

export class Results {
  private readonly results: Result[] = []
  private readonly groups = new Map<string, Group>()
  private size = 0

  constructor(
    private readonly query: Query,
    private readonly keep: Keep,
  ) {
    if (query.groups?.length === 0) this.groups.set('', { sortBy: [], values: query.columns.map(() => 0) })
  }

  /** No further row could change the answer. */
  get isComplete(): boolean {
    const { groups, order, offset, limit } = this.query
    return !groups && order.length === 0 && this.results.length >= offset + limit
  }

  add(row: Row): void {
    const { columns, groups, order } = this.query
    const values = columns.map((column) => (isCount(column) ? 0 : (valueOf(row, column) ?? null)))
    const sortBy = order.map(({ field }) => valueOf(row, field) ?? null)
    if (!groups) {
      const text = this.keep(values, this.withheldIn(row))
      this.grow(text.length)
      this.results.push({ sortBy, text })
      return
    }
    const key = keyOfAll(groups.map((field) => valueOf(row, field) ?? null))
    if (!this.groups.has(key)) {
      this.grow(key.length)
      this.groups.set(key, { sortBy, values })
    }
    const totals = this.groups.get(key)!.values
    for (const [index, column] of columns.entries()) {
      if (isCount(column) && (!column.of || (valueOf(row, column.of) ?? null) !== null))
        totals[index] = (totals[index] as number) + 1
    }
  }

  /** Rows that the order leaves equal stay as they came, which is by certname. */
  finish(): string[] {
    const { order, offset, limit } = this.query
    const grouped = [...this.groups.values()].map(({ sortBy, values }) => ({ sortBy, text: this.keep(values, []) }))
    const compare = (left: Result, right: Result): number => {
      for (const [index, { descends }] of order.entries()) {
        const sign = compareForSorting(left.sortBy[index]!, right.sortBy[index]!)
        if (sign !== 0) return descends ? -sign : sign
      }
      return 0
    }
    return [...this.results, ...grouped]
      .sort(compare)
      .slice(offset, offset + limit)
      .map(({ text }) => text)
  }

  private withheldIn(row: Row): readonly Value[] {
    const { entity, columns } = this.query
    return entity === 'resources'
      ? withheldFrom(
          row,
          columns.flatMap((column) => (isCount(column) ? [] : column)),
        )
      : []
  }

  private grow(characters: number): void {
    this.size += characters + rowOverhead
    if (this.size <= maxMegabytes * 2 ** 20) return
    const help = 'Narrow its filter, or name in brackets only the fields that you need.'
    throw problem('pql-too-large', `The query finds more than ${maxMegabytes} MB`, undefined, { help })
  }
}
