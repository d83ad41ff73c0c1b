// Functions that read the files of modules, templates among them.
import { isUtf8 } from 'node:buffer'
import type { Environment } from '../../code/environment.ts'
import { problem, Problem } from '../../diagnostics/diagnostic.ts'
import { Source } from '../../diagnostics/source.ts'
import { didYouMean } from '../../diagnostics/suggest.ts'
import { parseTemplate } from '../../syntax/parse.ts'
import type { Hash } from '../../values/hash.ts'
import { toText } from '../../values/print.ts'
import { Binary, flatten, type Value } from '../../values/value.ts'
import type { Compiler } from '../compiler.ts'
import { renderEpp } from '../epp.ts'
import type { CompilerCall } from './compiler-function.ts'
import type { FunctionFamily } from './function.ts'
import { arg, arrayOf, either, optional, rest, takes } from './signature.ts'

type Folder = 'files' | 'templates'

const names = either(arg.string, arrayOf(arg.string))
const templateArguments = optional(either(arg.hash, arg.undef))

function firstFound(candidates: readonly Value[], folder: Folder, { environment }: Compiler): string | undefined {
  for (const name of flatten(candidates)) {
    const found = environment.findFile(name as string, folder)
    if (found) return found
  }
  return undefined
}

export function missingFile(name: string, folder: Folder, environment: Environment): Problem {
  const moduleName = name.split('/')[0]!
  const root = environment.modules.get(moduleName)?.root
  const others = root ? environment.files.glob(`${root}/${folder}`, '**') : []
  const near = didYouMean(
    name,
    others.map((file) => moduleName + file.slice(`${root}/${folder}`.length)),
  )
  const help =
    near ?? (name.startsWith('/') ? undefined : `'module/name' stands for module/${folder}/name on the module path.`)
  return problem('missing-file', `There is no ${folder === 'files' ? 'file' : 'template'} '${name}'`, undefined, {
    help,
  })
}

function readBytes(candidates: readonly string[], compiler: Compiler): Buffer {
  const file = firstFound(candidates, 'files', compiler)
  const bytes = file === undefined ? undefined : compiler.environment.files.bytes(file)
  if (!bytes) throw missingFile(candidates.join("' or '"), 'files', compiler.environment)
  return bytes
}

function epp(name: string, args: Hash | undefined, { compiler, scope, at }: CompilerCall): Value {
  const file = firstFound([name.endsWith('.epp') ? name : `${name}.epp`, name], 'templates', compiler)
  const template = file === undefined ? undefined : compiler.environment.template(file)
  if (!template) throw missingFile(name, 'templates', compiler.environment)
  const own = scope.global().local()
  own.matches = []
  own.watcher = scope.watcher
  return compiler.deeper(at, () => renderEpp(template, args, own))
}

function inlineEpp(text: string, args: Hash | undefined, { compiler, scope, at }: CompilerCall): Value {
  const template = parseTemplate(new Source('inline template', text))
  return compiler.deeper(at, () => renderEpp(template, args, scope.local()))
}

/** Bytes that are not text stay bytes, so that `content => file(...)` still writes them exactly. */
function textOrBinary(bytes: Buffer): Value {
  return isUtf8(bytes) ? bytes.toString() : new Binary(bytes)
}

function generate(command: string, args: readonly string[], { compiler }: CompilerCall): Value {
  if (!/^\/[-/\w.+]+$/.test(command) || command.includes('..')) {
    throw problem('wrong-argument', "generate needs a program's absolute path, made of letters, digits and / . + - _")
  }
  return compiler.inputs.runProgram(command, args)
}

export const fileFunctions: FunctionFamily<CompilerCall> = {
  epp: takes([arg.string, templateArguments], ([name, args], call) => epp(name, args ?? undefined, call)),
  inline_epp: takes([arg.string, templateArguments], ([text, args], call) => inlineEpp(text, args ?? undefined, call)),
  file: takes([arg.string, rest(arg.string)], (candidates, call) => textOrBinary(readBytes(candidates, call.compiler))),
  binary_file: takes([arg.string], (candidates, call) => new Binary(readBytes(candidates, call.compiler))),
  find_file: takes([rest(names)], (candidates, call) => firstFound(candidates, 'files', call.compiler) ?? null),
  find_template: takes([rest(names)], (candidates, call) => firstFound(candidates, 'templates', call.compiler) ?? null),
  module_directory: takes([rest(names)], (candidates, { compiler }) => {
    const found = flatten(candidates).map((name) => compiler.environment.modules.get(name as string))
    return found.find((module) => module)?.root ?? null
  }),
  generate: takes([arg.string, rest(arg.any)], ([command, ...args], call) =>
    generate(
      command,
      flatten(args).map((word) => toText(word)),
      call,
    ),
  ),
}
