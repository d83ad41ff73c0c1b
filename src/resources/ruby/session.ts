import * as fs from 'node:fs'
import { parseReference, type Resource } from '../../catalog/catalog.ts'
import { problem, Problem } from '../../diagnostics/diagnostic.ts'
import { locate } from '../../diagnostics/source.ts'
import type { Callbacks, RubyBridge } from '../../ruby/bridge.ts'
import { Hash } from '../../values/hash.ts'
import type { Value } from '../../values/value.ts'
import { ReadsUnknown, type CatalogView } from '../contract.ts'
import { backUp } from '../file/backup.ts'
import type { ServedFiles } from '../file/served.ts'
import { moduleLocation } from '../file/sources.ts'
import { unknownAttributes } from './unknown-attributes.ts'

export interface SessionOptions {
  readonly bridge: RubyBridge
  /** The file that `puppet:///modules/<module>/<path>` names. */
  moduleFile(module: string, path: string): string | undefined
  /** On an agent, where `puppet:` sources come from instead. */
  readonly served?: ServedFiles | undefined
  /** Where a copy is kept of each file that a `ParsedFile` provider rewrites. */
  readonly clientbucketdir?: string | undefined
}

/** An error in module code, as Ruby reports it. */
export type Fault = readonly [message: string, code: string, file: string | null, line: number | null]

export function problemOf([message, code, file, line]: Fault): Problem {
  return problem(code, message, file === null ? undefined : { file, line: line ?? undefined })
}

function sourceFile(source: string, options: SessionOptions): string | undefined {
  const location = moduleLocation(source)!
  if (options.served) return options.served.copyOf(location)
  const [, module, path] = /^puppet:\/\/[^/]*\/modules\/([^/]+)\/(.+)/s.exec(location) ?? []
  if (module) return options.moduleFile(module, path!)
  throw problem(
    'invalid-source',
    `Cannot read the source ${source}: without a server, a module's code reads only puppet:///modules`,
  )
}

const described = ({ type, title, kind }: Resource): Value => [type, title, kind !== 'compilable_type']

/** One run's conversation with the shim. While Ruby works, it answers module code's questions about the catalog. */
export class RubySession {
  readonly bridge: RubyBridge
  /** Set by whoever has it at hand; resources are listed with none. */
  catalog: CatalogView | undefined
  /** The child has died, and some resource has been failed for it. */
  died = false
  private readonly callbacks: Callbacks
  private begun = false
  /** The resource whose code is running. Validation and automatic relationships have none, and do not wait for values. */
  private reader: string | undefined

  constructor(options: SessionOptions) {
    this.bridge = options.bridge
    this.callbacks = {
      'types.source_file': (source: string) => sourceFile(source, options),
      'types.backup': (path: string) => {
        const bucket = options.clientbucketdir
        if (bucket !== undefined) backUp({ bucket }, { path, follow: true }, fs.statSync(path), path)
      },
      'types.find': (type: string, name: string) => {
        const found = this.catalog?.find(type, name)
        return found && described(found)
      },
      // A catalog only grows, so Ruby's copy of the list holds while the count does.
      'types.list': (known: number) => {
        const gap = this.reader !== undefined && this.catalog?.gap()
        if (gap) throw new ReadsUnknown(gap)
        const all = [...(this.catalog?.resources() ?? [])]
        return all.length === known ? null : all.map(described)
      },
      'types.details': (reference: string) => {
        const resource = this.resource(reference)
        const place = resource.at && locate(resource.at)
        const parameters = new Hash(resource.parameters)
        const reader = this.reader === undefined ? undefined : this.resource(this.reader)
        const unknown = unknownAttributes(resource, reader, this.catalog!)
        return [parameters, resource.tags, place?.file ?? null, place?.line ?? null, unknown]
      },
      // What is thrown is no Problem, so a module's `rescue` does not catch it.
      'types.unknown': (reference: string) => {
        if (this.reader !== undefined) throw new ReadsUnknown(this.resource(reference))
      },
      'types.change': (reference: string, name: string, value: Value) => {
        this.catalog!.setParameter(this.resource(reference), name, value)
      },
    }
  }

  call(step: string, ...args: readonly Value[]): Value {
    if (!this.begun) this.bridge.call('types.begin', [])
    this.begun = true
    try {
      return this.bridge.call(`types.${step}`, args, this.callbacks)
    } catch (error) {
      this.died ||= error instanceof Problem && error.diagnostics[0]?.code === 'ruby-died'
      throw error
    }
  }

  /** A step of one resource's work. It throws `ReadsUnknown` sooner than build on what has no value. */
  callFor(reference: string, step: string, ...args: readonly Value[]): Value {
    this.reader = reference
    try {
      return this.call(step, ...args)
    } finally {
      this.reader = undefined
    }
  }

  private resource(reference: string): Resource {
    const { type, title } = parseReference(reference)!
    const found = this.catalog?.find(type, title)
    if (!found) throw problem('missing-resource', `${reference} is not in the catalog`)
    return found
  }
}
