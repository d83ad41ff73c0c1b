// ERB: `template` and `inline_template`.
import { isUtf8 } from 'node:buffer'
import type { Environment } from '../../code/environment.ts'
import { readSource } from '../../code/files.ts'
import type { Callbacks } from '../../ruby/bridge.ts'
import { RawString } from '../../ruby/ruby-values.ts'
import type { Hash } from '../../values/hash.ts'
import { toText } from '../../values/print.ts'
import { arg, checkArguments, rest } from '../../values/signature.ts'
import type { Value } from '../../values/value.ts'
import type { CompilerCall } from '../functions/compiler-function.ts'
import { missingFile } from '../functions/files.ts'
import type { FunctionFamily } from '../functions/function.ts'
import type { Scope } from '../scope.ts'
import { markUnresolved } from '../unresolved.ts'
import type { RubyCode, ScopeName } from './index.ts'
import { allVariables, plainName, variablesNamed } from './scope-callbacks.ts'
import { reportingUnresolved } from './unresolved-output.ts'

interface Template {
  /** An inline template has none. */
  readonly file: string | null
  readonly text: string
  /** Its file is not UTF-8, so `text` has a character for each byte. Puppet passes such bytes through. */
  readonly isRaw?: boolean
  /** The `@names` in its code. Undefined where it builds code as it runs, and so may use any variable. */
  readonly names: readonly string[] | undefined
}

const tag = /<%(?![%#])(.*?)(?:(?<!%)%>|$)/gs
const buildsCode = /\b(?:instance_)?eval\b|\binstance_variables\b|\(\s*binding\s*\)|\bresult\s+binding\b/

function scan(file: string | null, text: string): Template {
  const code = Array.from(text.matchAll(tag), ([, inside]) => inside).join('\n')
  return { file, text, names: buildsCode.test(code) ? undefined : [...new Set(code.match(/(?<=@)[a-z_]\w*/gi))] }
}

/** Facts are computed as they are read, so a template is sent only the variables that it names. */
function variablesFor({ names }: Template, scope: Scope): Hash {
  if (names) return variablesNamed(scope, names)
  const variables = allVariables(scope)
  for (const name of variables.keys()) if (!plainName.test(String(name))) variables.delete(name)
  return variables
}

const loaded = new WeakMap<Environment, Map<string, Template>>()

function load(name: string, environment: Environment): Template {
  const templates = loaded.get(environment) ?? new Map<string, Template>()
  let template = templates.get(name)
  if (template) return template
  const file = environment.findFile(name, 'templates')
  const bytes = file === undefined ? undefined : environment.files.bytes(file)
  if (file === undefined || !bytes) throw missingFile(name, 'templates', environment)
  template = isUtf8(bytes)
    ? scan(file, readSource({ ...environment.files, bytes: () => bytes }, file)!.text)
    : { ...scan(file, bytes.toString('latin1')), isRaw: true }
  loaded.set(environment, templates.set(name, template))
  return template
}

function codeOf({ isRaw }: Template, text: string): Value {
  return isRaw ? new RawString(Buffer.from(text, 'latin1')) : text
}

function render(template: Template, call: CompilerCall): Value {
  const { compiler, scope } = call
  const { file } = template
  const text = compiler.watchesUnresolved ? reportingUnresolved(template.text, scope) : template.text
  // Ruby keeps what it has compiled, and asks for a file's text only the first time.
  const code = file !== null && text === template.text ? null : codeOf(template, text)
  const message = [compiler.ruby.nameOf(scope), file, code, variablesFor(template, scope)]
  return compiler.ruby.run('compile.render', message, file ?? `inline_template in ${call.at.source.path}`, {
    call,
    args: [],
  })
}

/** A template may write bytes that are not text. */
function joined(results: readonly Value[]): Value {
  if (results.every((result) => typeof result === 'string')) return results.join('')
  return new RawString(
    Buffer.concat(results.map((result) => (result instanceof RawString ? result.bytes : Buffer.from(toText(result))))),
  )
}

const someStrings = [arg.string, rest(arg.string)] as const

export const templateFunctions: FunctionFamily<CompilerCall> = {
  template(args, call) {
    const names = checkArguments('template', someStrings, args)
    return joined(names.map((name) => render(load(name, call.compiler.environment), call)))
  },

  inline_template(args, call) {
    // As for every legacy function, undef arrives as an empty string.
    const texts = checkArguments(
      'inline_template',
      someStrings,
      args.map((text) => text ?? ''),
    )
    return joined(texts.map((text) => render(scan(null, text), call)))
  },
}

export function templateCallbacks(ruby: RubyCode): Callbacks {
  return {
    'template.unresolved': (scope: ScopeName, name: string) =>
      markUnresolved(name, ruby.visit.call.at, ruby.scope(scope)),
    'template.text': (file: string) => {
      const template = load(file, ruby.compiler.environment)
      return codeOf(template, template.text)
    },
    'template.variables': (scope: ScopeName, text: string) => variablesFor(scan(null, text), ruby.scope(scope)),
  }
}
