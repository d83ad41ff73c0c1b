// The phases of a compile, in order.
import type { Catalog } from '../catalog/catalog.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { classOfRecipe } from '../inventory/run-list.ts'
import { Invocation } from './calls.ts'
import { Jump } from './closures.ts'
import { Compiler, type CompileInputs } from './compiler.ts'
import { declareClass, ensureClass, evaluateContainer, includeClasses } from './containers.ts'
import { settingsFromHash } from './declare.ts'
import { canonicalName } from './definitions.ts'
import { evaluateBlock } from './evaluate.ts'
import { placed } from './faults.ts'
import { finishCatalog } from './finish.ts'
import type { CompilerCall } from './functions/compiler-function.ts'
import { Break } from './functions/function.ts'
import { findHypothetical, leavesBodiesOut } from './hypothetical.ts'
import { evaluateNode } from './nodes.ts'
import { DraftResource, mainTitle } from './resource.ts'
import type { Scope } from './scope.ts'

const maxDefineDepth = 1000

/** A compile with only the resources that every catalog has. Variables, functions and lookups already work in it. */
export function startCompile(inputs: CompileInputs): Compiler {
  const compiler = new Compiler(inputs)
  const { draft, top, definitions } = compiler
  const stage = new DraftResource(definitions.resourceKind('stage')!, mainTitle, undefined, undefined)
  const settings = new DraftResource({ type: 'Class', kind: 'unknown' }, 'Settings', undefined, undefined)
  draft.add(stage)
  for (const resource of [settings, top.body.resource]) {
    draft.add(resource)
    stage.contain(resource)
  }
  // Puppet lists a classifier's classes here, and again when they are evaluated.
  draft.classes.push('settings', ...inputs.node.classes.keys())
  draft.tags.add('settings')
  top.variables.set('title', 'main').set('name', 'main').set('module_name', '').set('caller_module_name', null)
  return compiler
}

/** A caller at top scope, for lookups and function calls that no manifest makes. */
export function outsideCaller(compiler: Compiler, description: string, scope = compiler.top): CompilerCall {
  return new Invocation(description, { source: new Source(description, ''), start: 0, end: 0 }, scope)
}

function declareClassifiedClasses({ node }: Compiler, scope: Scope): void {
  const at = { file: "the classifier's answer" }
  for (const [name, parameters] of node.classes) {
    if (parameters.size > 0) declareClass(canonicalName(name), settingsFromHash(parameters, at, scope), at, scope)
  }
  for (const name of node.classes.keys()) ensureClass(canonicalName(name), at, scope)
}

/** Each recipe runs before the next is declared, so that an earlier one may give a later one its parameters. */
function includeRunList({ intended, log }: Compiler, scope: Scope): void {
  for (const fault of intended?.warnings ?? []) log.report(fault)
  for (const { name, at } of intended?.recipes ?? []) includeClasses([classOfRecipe(name)], at, scope)
}

/** Collectors and the bodies of defined types feed each other, so they take turns until neither has more to do. */
function evaluateGenerators(compiler: Compiler): void {
  const { draft } = compiler
  for (let round = 0; ; round++) {
    const collected = compiler.collectors.filter((collector) => collector.collect()).length > 0
    const waiting = compiler.unevaluated.filter(({ evaluated }) => !evaluated)
    const ready = waiting.filter(({ virtual }) => !virtual)
    if (ready.length === 0 && !collected) return
    if (round >= maxDefineDepth) {
      const help = 'Look for a defined type that declares itself without end.'
      throw problem('too-deep', `Defined types are nested more than ${maxDefineDepth} deep`, ready[0]?.at, { help })
    }
    compiler.unevaluated = waiting.filter(({ virtual }) => virtual)
    for (const resource of ready) {
      const before = draft.resources.length
      evaluateContainer(resource)
      if (resource.of.kind === 'defined_type') compiler.bodies.set(resource, [before, draft.resources.length])
    }
  }
}

/** Runs all of the node's code, and gives the scope of its node definition, or else top scope. */
export function evaluateSite(compiler: Compiler): Scope {
  try {
    const programs = compiler.environment.sitePrograms()
    for (const program of programs) compiler.definitions.addSite(program)
    for (const program of programs) evaluateBlock(program.body, compiler.top)
    const scope = evaluateNode(compiler)
    declareClassifiedClasses(compiler, scope)
    includeRunList(compiler, scope)
    evaluateGenerators(compiler)
    return scope
  } catch (thrown) {
    if (thrown instanceof Break) throw problem('stray-jump', 'break() is not inside a block that iterates', thrown.at)
    if (thrown instanceof Jump) throw problem('stray-jump', `${thrown.kind}() has nothing to leave here`, thrown.at)
    throw placed(thrown, undefined)
  }
}

export function compileCatalog(compiler: Compiler, identity: Pick<Catalog, 'version' | 'codeId' | 'uuid'>): Catalog {
  compiler.version = identity.version
  evaluateSite(compiler)
  const catalog = finishCatalog(compiler, identity)
  if (!leavesBodiesOut(compiler)) return catalog
  return { ...catalog, hypothetical: findHypothetical(compiler, startCompile, evaluateSite) }
}
