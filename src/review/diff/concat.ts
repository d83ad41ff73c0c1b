// The files that concat puts together. Which fragments a file has is worked out here, and the module itself joins them.
import type { Catalog, Resource } from '../../catalog/catalog.ts'
import { fileType } from '../../catalog/types/file.ts'
import { Plan } from '../../converge/plan.ts'
import { ReadsUnknown, type DriverLookup } from '../../resources/contract.ts'
import { flatten, type Value } from '../../values/value.ts'

export interface Assembly {
  /** The `concat_file`. */
  readonly whole: Resource
  readonly fragments: readonly Resource[]
  /** The file that it generates, as yet without content. */
  readonly file: Resource
}

export const concatTypes: ReadonlySet<string> = new Set(['concat_file', 'concat_fragment'])

/** concat's `force` is about merging, and not a file's. */
const isPassedOn = (name: string): boolean =>
  (name in fileType.attributes && name !== 'force' && name !== 'path') || ['noop', 'schedule'].includes(name)

function fileOf(whole: Resource, path: string): Resource {
  const parameters = new Map([...whole.parameters].filter(([name]) => isPassedOn(name)))
  parameters.set('ensure', parameters.get('ensure') === 'absent' ? 'absent' : 'file')
  return { ...whole, type: 'File', title: path, kind: 'compilable_type', parameters }
}

const tagsOf = ({ parameters }: Resource): string[] =>
  flatten(parameters.get('tag') ?? []).length > 0 ? [`tag ${String(parameters.get('tag'))}`] : []

/** By `concat_file`. A fragment names its file by path, title or tag. */
export function assembliesOf({ resources }: Catalog): Map<Resource, Assembly> {
  const assemblies = new Map<Resource, Assembly>()
  const byName = new Map<string, Resource[][]>()
  for (const whole of resources) {
    const path = whole.type === 'Concat_file' && (whole.parameters.get('path') ?? whole.title)
    if (typeof path !== 'string') continue
    const fragments: Resource[] = []
    assemblies.set(whole, { whole, fragments, file: fileOf(whole, path) })
    for (const name of [`name ${path}`, `name ${whole.title}`, ...tagsOf(whole)]) {
      byName.set(name, [...(byName.get(name) ?? []), fragments])
    }
  }
  for (const fragment of resources) {
    if (fragment.type !== 'Concat_fragment') continue
    const names = [`name ${String(fragment.parameters.get('target'))}`, ...tagsOf(fragment)]
    for (const fragments of new Set(names.flatMap((name) => byName.get(name) ?? []))) fragments.push(fragment)
  }
  return assemblies
}

/** Undefined where the module refuses them. Nothing but these resources is shown to it, and nothing is applied. */
export async function assemble(
  { whole, fragments, file }: Assembly,
  catalog: Catalog,
  drivers: DriverLookup,
): Promise<Value | undefined> {
  const plan = new Plan(
    { ...catalog, resources: [whole, ...fragments], edges: [], hypothetical: undefined },
    { drivers, preprocessDeferred: false },
  )
  if (plan.faults.some(({ severity }) => severity === 'error')) return undefined
  await plan.generate()
  try {
    await plan.index.entryOf(whole)?.managed?.expand?.({ noop: true, level: 'debug', catalog: plan.index, say() {} })
  } catch (thrown) {
    if (thrown instanceof ReadsUnknown) return undefined
    throw thrown
  }
  return plan.index.find('File', file.title)?.parameters.get('content')
}
