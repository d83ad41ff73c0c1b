// The external node classifier: a program that is given a node's name and answers in YAML.
import { parseYaml } from '../data/yaml.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { query } from '../host/process.ts'
import { commandFailed } from '../host/tools.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'

export interface Classification {
  readonly environment: string | undefined
  readonly parameters: Hash
  readonly classes: ReadonlyMap<string, Hash>
}

export const unclassified: Classification = { environment: undefined, parameters: new Hash(), classes: new Map() }

function malformed(what: string, program: string): Problem {
  return problem('bad-classification', `The classifier's answer is not usable: ${what}`, { file: program })
}

function readClasses(classes: Value, program: string): Map<string, Hash> {
  const entries =
    classes instanceof Hash ? [...classes] : (isArray(classes) ? classes : [classes]).map((name) => [name, null])
  return new Map(
    entries.map(([name, parameters]) => {
      if (typeof name !== 'string') throw malformed("'classes' must be a list or a hash of names", program)
      if (parameters !== null && !(parameters instanceof Hash))
        throw malformed(`the parameters of ${name} must be a hash`, program)
      return [name, parameters ?? new Hash()]
    }),
  )
}

export function classifierCommand(command: string): string[] {
  const words = command.split(/\s+/).filter(Boolean)
  if (!words[0]?.startsWith('/')) {
    throw problem('bad-setting', 'With node_terminus = exec, external_nodes must be the absolute path of a program')
  }
  return words
}

export function classify(command: string, name: string): Classification {
  const words = classifierCommand(command)
  const result = query([...words, name], { env: { LANG: process.env.LANG, LC_ALL: process.env.LC_ALL } })
  if (result.status !== 0) throw commandFailed(`${command} ${name}`, result, result.stderr)
  return readClassification(result.stdout, words[0]!)
}

export function readClassification(text: string, program: string): Classification {
  const answer = parseYaml(new Source(`output of ${program}`, text)).value
  // As in Puppet. A script whose own source of data has failed often prints nothing, and still exits with 0.
  if (answer === null) throw malformed("it is empty; print '{}' for a node that has no classes", program)
  if (!(answer instanceof Hash)) throw malformed('it must be a hash', program)
  const parameters = answer.get('parameters') ?? new Hash()
  if (!(parameters instanceof Hash)) throw malformed("'parameters' must be a hash", program)
  const environment = answer.get('environment') ?? null
  return {
    environment: environment === null ? undefined : toText(environment),
    parameters,
    classes: readClasses(answer.get('classes') ?? [], program),
  }
}
