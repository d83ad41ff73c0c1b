// The signatures of a modern Ruby function. They are checked here, where the type system is.
import { problem } from '../../diagnostics/diagnostic.ts'
import { argumentCount } from '../../diagnostics/wording.ts'
import { typeFromText } from '../../ruby/type-text.ts'
import { AliasType } from '../../values/types/alias.ts'
import { describeMismatch } from '../../values/types/mismatch.ts'
import { PlainType, type Type } from '../../values/types/type.ts'
import { OptionalType } from '../../values/types/unions.ts'
import { CallableType } from '../../values/types/wrappers.ts'
import type { Value } from '../../values/value.ts'
import type { Lambda } from '../functions/function.ts'
import type { TypeNames } from '../type-names.ts'

type Declared = readonly [
  types: readonly string[],
  names: readonly string[],
  least: number,
  repeats: boolean,
  blockType: string | null,
  needsBlock: boolean,
  returns: string | null,
]

/** What the shim says of a function. It is all text, so it serves every compile. */
export type Description = readonly [
  signatures: readonly Declared[],
  localTypes: readonly string[],
  dispatchesItself: boolean,
]

export type BlockShape = Pick<Lambda, 'minArguments' | 'maxArguments'>

function signatureText([types, names, least, repeats, blockType]: Declared): string {
  const parameters = types.map((type, index) => {
    const star = repeats && index === types.length - 1 ? '*' : ''
    return `${type} ${star}$${names[index]}${index >= least && !star ? '?' : ''}`
  })
  return `(${parameters.join(', ')})${blockType ? ' with a block' : ''}`
}

export class Signatures {
  readonly dispatchesItself: boolean
  private readonly declared: readonly Declared[]
  private readonly local = new Map<string, Type>()
  private readonly parsed = new Map<string, Type>()

  constructor(
    private readonly name: string,
    [declared, localTypes, dispatchesItself]: Description,
    private readonly types: TypeNames,
  ) {
    this.declared = declared
    this.dispatchesItself = dispatchesItself
    for (const definition of localTypes) {
      const [, alias, text] = /^\s*([A-Z][\w:]*)\s*=(.*)$/s.exec(definition) ?? []
      if (!alias) throw problem('not-a-type', `${name}: the local type '${definition}' is not of the form Name = Type`)
      this.local.set(alias.toLowerCase(), new AliasType(alias, () => this.type(text!)))
    }
  }

  /** The index of the first signature that fits. */
  choose(args: readonly Value[], block: BlockShape | undefined): number {
    const index = this.declared.findIndex(
      (signature) =>
        this.takesCount(signature, args) && this.misfit(signature, args) < 0 && this.takesBlock(signature, block),
    )
    if (index >= 0) return index
    const [closest] = this.declared
      .filter((signature) => this.takesCount(signature, args))
      .map((signature) => ({ signature, at: this.misfit(signature, args) }))
      .sort((one, other) => (other.at >>> 0) - (one.at >>> 0))
    const all = this.declared.map(signatureText)
    const help = all.length > 1 ? `It takes one of: ${all.join('; ')}.` : undefined
    if (closest)
      throw problem('wrong-argument', this.explain(closest.signature, closest.at, args, block), undefined, { help })
    const [types, , least, repeats] = this.declared[0]!
    const wanted = help ? 'another number of arguments' : argumentCount(least, repeats ? Infinity : types.length)
    throw problem('wrong-argument-count', `${this.name} takes ${wanted}, got ${args.length}`, undefined, { help })
  }

  checkResult(index: number, result: Value): void {
    const text = this.declared[index]![6]
    if (text === null || this.type(text).has(result)) return
    throw problem('wrong-result', `${this.name}: its result ${describeMismatch(this.type(text), result)}`)
  }

  private explain(signature: Declared, at: number, args: readonly Value[], block: BlockShape | undefined): string {
    const [, names, , , blockType] = signature
    if (at >= 0) {
      const parameter = names[at] ?? names.at(-1)
      return `${this.name}: parameter '${parameter}' ${describeMismatch(this.typeAt(signature, at), args[at]!)}`
    }
    if (!block) return `${this.name} needs a block`
    return blockType ? `${this.name} needs a block that fits ${blockType}` : `${this.name} does not take a block`
  }

  private takesCount([types, , least, repeats]: Declared, { length }: readonly Value[]): boolean {
    return length >= least && (repeats || length <= types.length)
  }

  /** The index of the first argument of a wrong type, or -1. */
  private misfit(signature: Declared, args: readonly Value[]): number {
    return args.findIndex((arg, index) => !this.typeAt(signature, index).has(arg))
  }

  private takesBlock([, , , , text, needsBlock]: Declared, block: BlockShape | undefined): boolean {
    if (!block) return !needsBlock
    if (text === null) return false
    const declared = this.type(text).resolved()
    const type = declared instanceof OptionalType ? declared.type?.resolved() : declared
    const size = type instanceof CallableType ? type.takes?.size : undefined
    return !size || (block.minArguments <= size.min && size.max <= block.maxArguments)
  }

  private typeAt([types]: Declared, index: number): Type {
    return this.type(types[index] ?? types.at(-1)!)
  }

  private type(text: string): Type {
    let type = this.parsed.get(text)
    if (!type) {
      // A function may name a type of a module that is not installed. No value is of that type.
      const named = (name: string): Type =>
        this.local.get(name.toLowerCase()) ?? this.types.find(name) ?? new PlainType(name, () => false)
      type = typeFromText(text, named)
      this.parsed.set(text, type)
    }
    return type
  }
}
