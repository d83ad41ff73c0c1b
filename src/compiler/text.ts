// Strings with values in them.
import { probedText } from '../catalog/probed.ts'
import { parseJson } from '../data/json.ts'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { parseManifest, parseTemplate } from '../syntax/parse.ts'
import type { Heredoc, Interpolation } from '../syntax/tree.ts'
import { toText } from '../values/print.ts'
import type { Value } from '../values/value.ts'
import { evaluate } from './evaluate.ts'
import { placed } from './faults.ts'
import type { Scope } from './scope.ts'
import { isProbed } from './unresolved.ts'

export function joinText(parts: readonly Value[], scope: Scope): Value {
  if (isProbed(parts, scope)) return probedText(parts)
  let text = ''
  for (const part of parts) text += typeof part === 'string' ? part : toText(part)
  return text
}

export function evaluateInterpolation(interpolation: Interpolation, scope: Scope): Value {
  const parts = interpolation.parts.map((part) => (typeof part === 'string' ? part : evaluate(part, scope)))
  try {
    return joinText(parts, scope)
  } catch (thrown) {
    throw placed(thrown, interpolation)
  }
}

function checkBase64({ text }: Source): void {
  const packed = text.replace(/\s/g, '')
  if (packed.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(packed)) throw problem('syntax', 'It is not Base64')
}

const syntaxCheckers: ReadonlyMap<string, (source: Source) => unknown> = new Map<string, (source: Source) => unknown>([
  ['json', parseJson],
  ['pp', parseManifest],
  ['epp', parseTemplate],
  ['base64', checkBase64],
])

export function evaluateHeredoc(heredoc: Heredoc, scope: Scope): Value {
  const text = evaluate(heredoc.text, scope)
  // Of `schema+json`, the most general part is the one that can be checked.
  const syntax = heredoc.syntax.toLowerCase().split('+').at(-1)!
  try {
    if (typeof text === 'string') syntaxCheckers.get(syntax)?.(new Source('heredoc', text))
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    throw problem('bad-heredoc', `This heredoc fails its check as ${syntax}. ${thrown.message}`, heredoc).addNote(
      'its text starts here',
      heredoc.text,
    )
  }
  return text
}
