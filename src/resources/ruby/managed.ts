import type { Resource } from '../../catalog/catalog.ts'
import type { Hash } from '../../values/hash.ts'
import type { Value } from '../../values/value.ts'
import type { CatalogView, Change, ManagedResource } from '../contract.ts'
import { problemOf, type Fault, type RubySession } from './session.ts'

/** What Ruby says of a resource when it is validated, so that it is asked nothing that could have no answer. */
export type Trait = 'generate' | 'eval_generate' | 'refresh' | 'unsuitable' | 'passive'

type Difference = readonly [property: string, from: string, to: string, fault: Fault | null]
/** With no parameters, it names a resource that the catalog already has. */
type Generated = readonly [type: string, title: string, parameters?: Hash]

export function resourcesOf(answer: Value, catalog: CatalogView | undefined): Resource[] {
  return (answer as readonly Generated[]).map(([type, title, given]) => {
    if (!given) return catalog!.find(type, title)!
    const parameters = new Map(given) as Map<string, Value>
    return { type, title, kind: 'compilable_type', tags: [type.toLowerCase()], exported: false, parameters }
  })
}

/** Types quote their strings, and so does the engine. */
const unquoted = (text: string): string => /^'(.*)'$/s.exec(text)?.[1] ?? text

/** The engine's handle on a resource that lives in Ruby. With nothing to change, its turn costs one message. */
export function managedInRuby(reference: string, traits: readonly Trait[], session: RubySession): ManagedResource {
  const call = (step: string, ...args: readonly Value[]): Value => session.callFor(reference, step, ...args)
  let refreshedItself = false

  function changeOf([property, from, to, fault]: Difference): Change {
    const apply = (): string => {
      if (fault) throw problemOf(fault)
      const message = call('sync', property) as string
      // The engine names the property itself.
      return message.startsWith(`${property} changed `) ? message.slice(property.length + 1) : message
    }
    return { property, from: unquoted(from), to: unquoted(to), apply }
  }

  const managed: ManagedResource = {
    *plan({ noop }) {
      let difference = traits.includes('passive') ? null : (call('plan', reference, noop) as Difference | null)
      while (difference) {
        // A property that could not be compared fails when it is applied, which a dry run never does.
        if (noop && difference[3]) throw problemOf(difference[3])
        yield changeOf(difference)
        difference = call('next_difference') as Difference | null
      }
    },
    current: () => new Map(session.call('current', reference) as Hash) as Map<string, Value>,
    flush() {
      refreshedItself = call('flush', reference) as boolean
    },
  }
  if (traits.includes('generate')) {
    managed.generate = (catalog) => resourcesOf(call('generate', reference), catalog)
  }
  if (traits.includes('eval_generate')) {
    managed.expand = ({ noop, catalog }) => resourcesOf(call('expand', reference, noop), catalog)
  }
  if (traits.includes('unsuitable')) {
    managed.unsuitable = () => (session.call('unsuitable', reference) as string | null) ?? undefined
  }
  if (traits.includes('refresh')) {
    managed.refresh = () => {
      if (!refreshedItself) call('refresh', reference)
    }
  }
  return managed
}
