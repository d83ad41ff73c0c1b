// A catalog builder and a resource type that only records what is asked of it.
import { emptyReport } from '../../src/apply/run-catalog.ts'
import { parseReference } from '../../src/catalog/catalog.ts'
import { planRun } from '../../src/converge/plan.ts'
import { converge } from '../../src/converge/run.ts'
import { error } from '../../src/diagnostics/diagnostic.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { flatten } from '../../src/values/value.ts'

const fields = ['evaluation', 'applyIf', 'unresolved', 'tags', 'in']

/** `'a'` is `Step[a]`. `in` names containers; what is not a field of a resource is a parameter. */
export function resourceOf(name, given = {}, line = 1) {
  const { type, title } = parseReference(name) ?? { type: 'Step', title: name }
  const expand = (value) =>
    flatten(value).map((one) => (typeof one !== 'string' || one.includes('[') ? one : `Step[${one}]`))
  const parameters = Object.entries(given)
    .filter(([key]) => !fields.includes(key))
    .map(([key, value]) => [key, /^(require|before|notify|subscribe)$/.test(key) ? expand(value) : value])
  const { evaluation, applyIf, unresolved, tags = [] } = given
  const kind = type === 'Define' ? 'defined_type' : 'compilable_type'
  const at = { file: 'site.pp', line }
  return {
    type,
    title,
    kind,
    tags,
    exported: false,
    parameters: new Map(parameters),
    at,
    evaluation,
    applyIf,
    unresolved,
  }
}

export function catalogOf(declarations, evaluation = undefined) {
  const entries = Array.isArray(declarations) ? declarations : Object.entries(declarations)
  const resources = new Map(entries.map(([name, given], index) => [name, resourceOf(name, given, index + 1)]))
  const edges = entries.flatMap(([name, given]) =>
    [given.in ?? []].flat().map((container) => ({ source: resources.get(container), target: resources.get(name) })),
  )
  const identity = {
    name: 'node',
    environment: 'production',
    version: 1,
    codeId: null,
    uuid: 'u',
    tags: [],
    classes: [],
  }
  return { ...identity, resources: [...resources.values()], edges, evaluation }
}

const attributes = [
  'name',
  'is',
  'text',
  'answers',
  'generates',
  'expands',
  'auto',
  'needs',
  'prints',
  'batches',
  'then',
]

/** `is`: changed (the default), same or broken. `answers`: true, 'badly' or 'idly'. */
export function standIns(trace = []) {
  const manage = ({ type, title, parameters }) => {
    const get = (name) => parameters.get(name)
    const children = (name) =>
      get(name) && (() => Object.entries(get(name)()).map(([child, given]) => resourceOf(child, given)))
    const apply = (turn) => {
      const batch = get('batches') ? [...turn.neighbours()].map((other) => `+${other.title}`).join('') : ''
      trace.push(title + batch + (get('text') === undefined ? '' : `=${get('text')}`))
      get('then')?.(turn)
      if (get('is') === 'broken') throw new Error(`it broke on ${get('text')?.value}`)
    }
    const refresh = () => {
      trace.push(`~${title}`)
      if (get('answers') === 'badly') throw new Error('no restart')
      return get('answers') === 'idly' ? false : undefined
    }
    return {
      title,
      generate: children('generates'),
      expand: children('expands'),
      autoRelations: (catalog) =>
        [get('auto') ?? []].flat().map((name) => ({ kind: 'require', target: catalog.find('Step', name) })),
      unsuitable: get('needs') && (() => (trace.includes(get('needs')) ? undefined : 'no provider')),
      plan: (turn) =>
        get('is') === 'same' ? [] : [{ property: 'state', from: 'old', to: 'new', apply: () => apply(turn) }],
      refresh: get('answers') && refresh,
      ...(type === 'Probe' && { probe: () => (get('is') === 'broken' ? apply() : get('prints')) }),
    }
  }
  const driver = (name) => ({
    naming: { name, keys: ['name'], attributes, titlePatterns: [], uniqueKeys: true },
    prepare: (resources, _, report) =>
      resources.map((one) =>
        one.parameters.get('is') === 'invalid' ? void report(error('invalid-value', 'bad', one.at)) : manage(one),
      ),
  })
  const drivers = { step: driver('step'), other: driver('other'), probe: driver('probe') }
  return (type) => drivers[type]
}

export function memoryLedger(debts = new Map()) {
  return {
    debts,
    causeOf: (target) => debts.get(target),
    owe: (targets, cause) => targets.forEach((target) => debts.set(target, cause)),
    settle: (target) => debts.delete(target),
  }
}

export async function run(declarations, options = {}) {
  const [trace, log] = [[], new MemoryLog()]
  const catalog = catalogOf(declarations, options.evaluation)
  const plan = await planRun(catalog, { drivers: standIns(trace), ...options })
  const report = emptyReport(catalog, options.noop === true)
  if (plan.faults.length === 0) await converge(plan, report, { log, ...options })
  return { trace: trace.join(' '), report, log, faults: plan.faults }
}
