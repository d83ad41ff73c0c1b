import * as path from 'node:path'
import { readSource } from '../code/files.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { arg, checkArguments } from '../values/signature.ts'
import { RichValue, type Value } from '../values/value.ts'
import { interpolate } from './interpolate.ts'
import type { Search } from './search.ts'

/** Thrown by `$context.not_found`. Not an Error: it needs no stack. */
export class NotFound {}

export interface Block {
  readonly maxArguments: number
  call(args: readonly Value[]): Value
}

type Method = (context: LookupContext, args: readonly Value[], block: Block | undefined) => Value

/** `Puppet::LookupContext`. A backend has one for each of its locations, and so a cache for each. */
export class LookupContext extends RichValue {
  readonly kind = 'Puppet::LookupContext'
  readonly cache = new Hash()
  readonly files = new Map<string, Value>()

  /** `search` is the lookup that the backend is serving now. */
  constructor(
    public search: Search,
    readonly moduleName: string | undefined,
  ) {
    super()
  }

  callMethod(name: string, args: readonly Value[], block?: Block): Value {
    const method = methods.get(name)
    if (method) return method(this, args, block)
    const help = didYouMean(name, methods.keys())
    throw problem('unknown-function', `${this.kind} has no method '${name}'`, undefined, { help })
  }

  identity(): string {
    return this.moduleName ?? ''
  }

  toString(): string {
    return this.kind
  }
}

const methods = new Map<string, Method>(
  Object.entries<Method>({
    not_found() {
      throw new NotFound()
    },
    interpolate: ({ search }, args) => interpolate(checkArguments('interpolate', [arg.any], args)[0], search),
    environment_name: ({ search }) => search.session.options.environmentName,
    module_name: ({ moduleName }) => moduleName ?? null,
    explain({ search }, _args, block) {
      if (block) search.remarks?.push(toText(block.call([])))
      return null
    },
    cache({ cache }, args) {
      const [key, value] = checkArguments('cache', [arg.any, arg.any], args)
      cache.set(key, value)
      return value
    },
    cache_all({ cache }, args) {
      for (const [key, value] of checkArguments('cache_all', [arg.hash], args)[0]) cache.set(key, value)
      return null
    },
    cache_has_key: ({ cache }, args) => cache.has(checkArguments('cache_has_key', [arg.any], args)[0]),
    cached_value: ({ cache }, args) => cache.get(checkArguments('cached_value', [arg.any], args)[0]) ?? null,
    cached_entries({ cache }, _args, block) {
      const entries = [...cache]
      if (!block) return entries
      for (const entry of entries) block.call(block.maxArguments === 2 ? entry : [entry])
      return null
    },
    cached_file_data({ files, search }, args, block) {
      const file = path.resolve(checkArguments('cached_file_data', [arg.string], args)[0])
      if (!files.has(file)) {
        const source = readSource(search.session.options.files, file)
        if (!source) throw problem('missing-file', `There is no file ${file}`)
        files.set(file, block ? block.call([source.text]) : source.text)
      }
      return files.get(file)!
    },
  }),
)
