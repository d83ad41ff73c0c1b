// Keeps secrets out of a diff, which is often posted where many can read it.
import { parseReference } from '../../catalog/catalog.ts'
import { coreTypeDeclaration } from '../../catalog/types/index.ts'
import { holdsSensitive, secretsOf } from '../../converge/secrets.ts'
import type { Trace } from '../../compiler/trace/trace.ts'
import { withoutCredentials } from '../../diagnostics/credentials.ts'
import { redacted } from '../../diagnostics/wording.ts'
import { Secrets } from '../../hiera/secrets.ts'
import type { Build } from './build.ts'
import { declared } from './causes.ts'
import type { Cause, Move, Refresh, RelationshipChange, SideName } from './change.ts'
import type { Managed } from './managed.ts'

/** Few modules mark such attributes as Sensitive. */
const secretName = /(?:^|_)(?:pass(?:word|wd|phrase)?|password_hash|secret|token|private_key)$/
const secretWord = /passw|passphrase|secret|token|private|Sensitive|ENC\[/i
/** A hash on one line has other values than the one that changed. */
const holdsPairs = (line: string): boolean =>
  line.includes('{') && /:|=>/.test(line.slice(line.indexOf('{'), line.lastIndexOf(',') + 1))
/** A shorter one would blank out ordinary words, and so give itself away. */
const shortestMasked = 4
const maxQuoted = 100

export function isSecret(managed: Managed, attribute: string, trace: Trace | undefined): boolean {
  const { resource, attributes } = managed
  if (holdsSensitive(attributes.get(attribute) ?? null) || secretName.test(attribute)) return true
  // Types that keep one setting of a file name it in their title, and OpenStack's take `secret`.
  const setting = resource.title.replace(/\W/g, '_').toLowerCase()
  if (attribute === 'value' && (secretName.test(setting) || String(attributes.get('secret')) === 'true')) return true
  if (coreTypeDeclaration(resource.type.toLowerCase())?.attributes[attribute]?.secret) return true
  const isTitle = attribute === managed.namevar && !resource.parameters.has(attribute)
  return trace?.isSecret(declared(managed), isTitle ? undefined : attribute) ?? false
}

/** A second line of defence, for a secret's own text wherever it turns up. */
export class Masks {
  private readonly everywhere = new Secrets()
  /** These are often whole files, whose lines are ordinary anywhere else. */
  private readonly longer = new Set<string>()

  constructor(
    builds: readonly Build[],
    readonly traces: Readonly<Record<SideName, Trace | undefined>>,
  ) {
    for (const { secrets, effects } of builds) {
      for (const text of secrets.texts()) this.everywhere.add(text)
      for (const text of effects.catalog.resources.flatMap(secretsOf).map((each) => each.trim())) {
        if (text.includes('\n')) this.longer.add(text)
        else if (text.length >= shortestMasked) this.everywhere.add(text)
      }
    }
  }

  /** `wholes` are the texts that `text` shows parts of, and `more` are other secrets in them. */
  mask(text: string, wholes: readonly string[] = [text], more: readonly string[] = []): string {
    const inside = new Secrets()
    for (const secret of this.longer) if (wholes.some((whole) => whole.includes(secret))) inside.add(secret)
    for (const secret of more) inside.add(secret)
    return withoutCredentials(this.everywhere.mask(inside.mask(text)))
  }

  reference(text: string): string {
    const resource = parseReference(text)
    const isHidden = resource && Object.values(this.traces).some((trace) => trace?.isSecret(resource))
    return isHidden ? `${resource.type}[${redacted}]` : this.mask(text)
  }

  order<T extends Move | RelationshipChange | Refresh>(change: T): T {
    const all = (names: readonly string[]): string[] => names.map((name) => this.reference(name))
    if (change.kind === 'moved') return { ...change, resources: all(change.resources), others: all(change.others) }
    const others = change.kind === 'refreshed' ? { by: all(change.by) } : { others: all(change.others) }
    return { ...change, resource: this.reference(change.resource), ...others }
  }

  quoted(causes: readonly Cause[], mayQuote: boolean): Cause[] {
    return causes.map(({ text = '', ...cause }) => {
      const isPartOfSecret = [...this.longer].some((secret) => secret.includes(text))
      if (
        !mayQuote ||
        cause.isGuess ||
        secretWord.test(text) ||
        holdsPairs(text) ||
        isPartOfSecret ||
        this.mask(text) !== text
      )
        return cause
      return { ...cause, text: text.length > maxQuoted ? `${[...text].slice(0, maxQuoted).join('')}...` : text }
    })
  }
}
