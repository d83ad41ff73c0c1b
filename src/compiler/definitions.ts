import { capitalizeName } from '../catalog/catalog.ts'
import type { TypeNaming } from '../catalog/naming.ts'
import { coreTypeNames, coreTypeNaming } from '../catalog/types/index.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { describeRubyType } from '../ruby/type-naming.ts'
import type {
  AliasDefinition,
  ContainerDefinition,
  Definition,
  FunctionDefinition,
  NodeDefinition,
  Program,
} from '../syntax/tree.ts'
import { remembering } from '../values/text.ts'
import { coreType } from '../values/types/registry.ts'
import type { Compiler } from './compiler.ts'
import type { ResourceKind } from './resource.ts'

type Named = Exclude<Definition, NodeDefinition>

export const canonicalName = remembering((name) => (name.startsWith('::') ? name.slice(2) : name).toLowerCase())

function define<T extends Named>(table: Map<string, T>, definition: T): void {
  const first = table.get(definition.name.toLowerCase())
  if (first) {
    const notes = [{ message: 'the first definition is here', at: first }]
    throw problem('duplicate-definition', `'${definition.name}' is defined twice`, definition, { notes })
  }
  table.set(definition.name.toLowerCase(), definition)
}

/** What one compile knows by name. It starts empty, so that what an earlier compile loaded cannot change this one. */
export class Definitions {
  readonly nodes: NodeDefinition[] = []
  /** The functions and aliases that stand in manifests, and not in files of their own. */
  readonly functions = new Map<string, FunctionDefinition>()
  private readonly aliases = new Map<string, AliasDefinition>()
  private readonly containers = new Map<string, ContainerDefinition>()
  private readonly moduleOf = new Map<Definition, string>()
  private readonly kinds = new Map<string, ResourceKind | undefined>()
  private readonly loaded = new Set<Program>()

  constructor(private readonly compiler: Compiler) {}

  addSite(program: Program): void {
    this.firstUse(program)
    for (const definition of program.definitions) this.add(definition)
  }

  private add(definition: Definition): void {
    if (definition.kind === 'node') this.nodes.push(definition)
    else if (definition.kind === 'function') define(this.functions, definition)
    else if (definition.kind !== 'alias') define(this.containers, definition)
    else if (!coreType(definition.name)) define(this.aliases, definition)
    else throw problem('duplicate-definition', `${definition.name} is a built-in type`, definition)
  }

  /** Reports what the parser noticed in a file, the first time that this compile uses it. */
  firstUse(program: Program): boolean {
    if (this.loaded.has(program)) return false
    this.loaded.add(program)
    for (const noticed of program.warnings) {
      if (noticed.code === 'duplicate-hash-key') this.compiler.frown(noticed)
      else this.compiler.log.report(noticed)
    }
    return true
  }

  /** A class or a defined type, by its canonical name. */
  container(name: string): ContainerDefinition | undefined {
    if (!this.containers.has(name)) {
      for (const file of this.compiler.environment.manifestFiles(name)) {
        this.loadManifest(file, name.split('::')[0]!)
        if (this.containers.has(name)) break
      }
    }
    return this.containers.get(name)
  }

  /** The module that holds a definition; none for the site manifest's. */
  moduleName(definition: ContainerDefinition): string {
    return this.moduleOf.get(definition) ?? ''
  }

  requireClass(name: string, at: Place | undefined): ContainerDefinition {
    const definition = this.container(name)
    if (definition?.kind === 'class') return definition
    if (!definition) throw this.unknown('class', name, [], at)
    const help = `Declare it as a resource: ${name} { 'title': }`
    throw problem('unknown-class', `'${name}' is a defined type, not a class`, at, { help })
  }

  /** Whether a resource type exists, without running any Ruby to describe it. */
  isResourceType(name: string): boolean {
    const isBuiltIn = coreTypeNames.includes(name) || this.compiler.environment.rubyTypes().has(name)
    return isBuiltIn || this.resourceKind(name) !== undefined
  }

  resourceKind(name: string): ResourceKind | undefined {
    if (!this.kinds.has(name)) {
      const type = capitalizeName(name)
      const naming = coreTypeNaming(name) ?? this.rubyNaming(name)
      const definition = naming ? undefined : this.container(name)
      if (naming) this.kinds.set(name, { type, kind: 'compilable_type', naming })
      else if (definition?.kind === 'define') this.kinds.set(name, { type, kind: 'defined_type', definition })
    }
    return this.kinds.get(name)
  }

  private rubyNaming(name: string): TypeNaming | undefined {
    const file = this.compiler.environment.rubyTypes().get(name)
    return file ? describeRubyType(this.compiler.bridge, name, file) : undefined
  }

  unknownResourceType(name: string, at: Place | undefined): Problem {
    if (this.containers.get(name)?.kind !== 'class') {
      return this.unknown(
        'resource type',
        name,
        [...coreTypeNames, ...this.compiler.environment.rubyTypes().keys()],
        at,
      )
    }
    const help = `Write include ${name}, or refer to it as Class['${name}'].`
    return problem('unknown-resource-type', `'${name}' is a class, not a resource type`, at, { help })
  }

  alias(name: string): AliasDefinition | undefined {
    const file = this.aliases.has(name) ? undefined : this.compiler.environment.typeAliasFile(name)
    return file ? this.soleDefinition(file, 'alias', name) : this.aliases.get(name)
  }

  /** The function or type alias that a file is there to define. */
  soleDefinition<Kind extends 'alias' | 'function'>(file: string, kind: Kind, name: string): Named & { kind: Kind } {
    const program = this.compiler.environment.program(file)!
    this.firstUse(program)
    const [definition] = program.definitions
    const what = `the ${kind === 'alias' ? 'type alias' : 'function'} ${name}`
    if (definition?.kind !== kind || (definition as Named).name.toLowerCase() !== name) {
      throw problem('wrong-definition', `This file should define ${what}`, definition ?? { file })
    }
    if (program.body.length > 1)
      throw problem('wrong-definition', `This file may hold nothing but ${what}`, program.body[1])
    return definition as Named & { kind: Kind }
  }

  private loadManifest(file: string, moduleName: string): void {
    const program = this.compiler.environment.program(file)
    if (!program || !this.firstUse(program)) return
    const stray = program.body.find(({ kind }) => kind !== 'definition')
    if (stray) {
      const help = 'Move it into a class.'
      throw problem('stray-code', "A module's manifest may hold only definitions", stray, { help })
    }
    const inner = file.slice(`${this.compiler.environment.modules.get(moduleName)!.root}/manifests/`.length, -3)
    const expected = inner === 'init' ? moduleName : `${moduleName}::${inner.replaceAll('/', '::')}`
    for (const definition of program.definitions) {
      // Puppet compares letters, not segments, so the file of `a::b` may also define `a::b_old`.
      if (definition.kind === 'node' || !definition.name.toLowerCase().startsWith(expected)) {
        const message = `This file may define only '${expected}' and what lies below that name`
        throw problem('wrong-definition', message, definition)
      }
      this.add(definition)
      this.moduleOf.set(definition, moduleName)
    }
  }

  private unknown(what: string, name: string, others: readonly string[], at: Place | undefined): Problem {
    const { environment } = this.compiler
    const moduleName = name.split('::')[0]!
    const [file] = environment.manifestFiles(name)
    const modules = [...environment.modules.keys()].map((module) => module + name.slice(moduleName.length))
    const candidates = [...others, ...this.containers.keys(), ...environment.manifestNames(moduleName), ...modules]
    const folders = environment.layout.modulePath.join(':')
    const lacking = file ? `It would be in ${file}.` : `No module '${moduleName}' is on the module path (${folders}).`
    const help =
      didYouMean(
        name,
        candidates.filter((other) => other !== `${moduleName}` || !file),
      ) ?? lacking
    return problem(`unknown-${what.replace(' ', '-')}`, `There is no ${what} '${name}'`, at, { help })
  }
}
