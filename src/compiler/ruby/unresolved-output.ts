// To Ruby an unknown `@name` is nil like any other, so under `on_unresolved` the template's text has to be read.
import { Hash } from '../../values/hash.ts'
import type { Value } from '../../values/value.ts'
import type { Scope } from '../scope.ts'
import { isStillUnbound } from './scope-callbacks.ts'

const outputTag = /<%=(.*?)%>/gs
const variable = /(?<![\w@])@([a-z_]\w*)((?:\[\s*['"][\w.-]+['"]\s*\])*)/gi
/** Such a tag allows for a missing value, as a condition does. */
const isGuarded = /\|\||&&|&\.|\?|\b(?:if|unless|or|and)\b/

/** How a manifest would spell what is missing, if anything is. */
function missing(name: string, indexes: string, scope: Scope): string | undefined {
  if (isStillUnbound(name, scope)) return `$${name}`
  let value: Value | undefined = scope.lookup(name)
  if (value === undefined) return name === 'caller_module_name' ? undefined : `$${name}`
  let spelled = `$${name}`
  for (const key of name === 'facts' ? (indexes.match(/[\w.-]+/g) ?? []) : []) {
    if (!(value instanceof Hash)) break
    spelled += `['${key}']`
    if ((value = value.get(key)) === undefined) return spelled
  }
  return undefined
}

/** The template with each tag that would print an unresolved value made to report it, if the tag is reached. */
export function reportingUnresolved(text: string, scope: Scope): string {
  return text.replace(outputTag, (whole, code: string) => {
    if (isGuarded.test(code)) return whole
    for (const [, name, indexes] of code.matchAll(variable)) {
      const isTemplatesOwn = new RegExp(`@${name}\\s*(?:\\|\\|)?=(?![=~>])`).test(text)
      const spelled = isTemplatesOwn ? undefined : missing(name!, indexes!, scope)
      if (spelled) return `<%= __unresolved(%q(${spelled})) ? nil : ${code}%>`
    }
    return whole
  })
}
