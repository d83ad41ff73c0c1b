import { Site } from '../apply/site.ts'
import { evaluateSite, outsideCaller } from '../compiler/compile.ts'
import type { Reference } from '../compiler/references.ts'
import { startTrace } from '../compiler/trace/index.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import type { Explanation } from '../hiera/explanation.ts'
import { hideDerivedSecrets } from '../review/why/derived-secrets.ts'
import { explainResource, readResourceName } from '../review/why/index.ts'
import { isOn, nodeFlags, siteSettingNames, type Command, type Flags } from './command.ts'
import { accountOf } from './explanation/account.ts'
import { render, repoFlag, suggestRepo, type Format } from './explanation/output.ts'
import { pageOf } from './explanation/resource-lines.ts'
import { resourceMarkdown, resourceText } from './explanation/resource-text.ts'
import { explanationText, summaryText } from './explanation/text.ts'
import { fence } from './review-output/markdown.ts'
import type { Terminal } from './terminal.ts'

interface Asking {
  readonly site: Site
  readonly format: Format | 'markdown'
  readonly isAll: boolean
  readonly terminal: Terminal
}

function formatOf(flags: Flags): Asking['format'] {
  const format = flags.get('render-as') ?? 's'
  if (format === 'binary') return 's'
  if (format === 's' || format === 'json' || format === 'yaml' || format === 'markdown') return format
  throw problem('usage', `--render-as takes s, json, yaml or markdown, not '${format}'`)
}

/** A Hiera key may have brackets too, but hardly a capital or a resource type before them. */
function namesType(subject: string, site: Site): boolean {
  const name = subject.slice(0, subject.indexOf('[')).replace(/^::/, '')
  return /^(?:[A-Z]|class$)/.test(name) || site.startCompile().definitions.isResourceType(name)
}

function whyKey(key: string, { site, format, isAll, terminal }: Asking): number {
  const compiler = site.startCompile()
  const trace = startTrace(compiler)
  const { hiera } = compiler
  const { secrets } = hiera.session
  const made: Explanation[] = []
  hiera.watched.set(key, made)
  let scope
  try {
    scope = evaluateSite(compiler)
  } catch (thrown) {
    // The value may be the very reason why the code fails.
    if (!(thrown instanceof Problem) || made.length === 0) throw secrets.maskThrown(thrown)
    for (const diagnostic of thrown.diagnostics) terminal.report(secrets.maskDiagnostic(diagnostic))
  }
  const closing = made.length === 0 ? ["The node's code did not look this key up itself."] : []
  if (made.length === 0) trace.graph.tracer.lookup(key, outsideCaller(compiler, 'why', scope))
  hideDerivedSecrets(trace)
  const accounts = made.map((explanation) => accountOf(explanation, secrets))
  const isData = format === 'json' || format === 'yaml'
  const texts = new Set(
    accounts.map((account) => {
      if (isData) return render(account, format)
      return isAll || account.value === undefined ? explanationText(account) : summaryText(account)
    }),
  )
  const preface = texts.size > 1 ? ['The code looked this key up more than once, with different outcomes.\n'] : []
  const output = (isData ? [...texts] : [...preface, ...texts, ...closing]).join('\n')
  terminal.print(format === 'markdown' ? fence(output) : output)
  return scope && accounts.some(({ value }) => value !== undefined) ? 0 : 1
}

function whyResource(reference: Reference, attribute: string | undefined, asking: Asking): number {
  const { site, format, isAll, terminal } = asking
  // Real modules warn of much, which would bury the answer.
  if (terminal.level === 'warning') terminal.level = 'err'
  const compiler = site.startCompile()
  const trace = startTrace(compiler)
  let failed = false
  try {
    site.compile(compiler)
  } catch (thrown) {
    // The resource may be the very reason why the code fails.
    if (!(thrown instanceof Problem) || !trace.graph.resource(reference)) throw thrown
    for (const diagnostic of thrown.diagnostics) terminal.report(diagnostic)
    failed = true
  }
  const answer = explainResource(trace, reference, attribute)
  if (format === 'json') terminal.print(JSON.stringify(answer, undefined, 2))
  else if (format === 'yaml') terminal.print(render(answer, format))
  else if (format === 'markdown') terminal.print(resourceMarkdown(pageOf(answer, isAll)))
  else terminal.print(resourceText(pageOf(answer, isAll), terminal.paint('stdout')))
  return failed || answer.state === 'virtual' || (answer.attribute && answer.attribute.step === undefined) ? 1 : 0
}

export const whyCommand: Command = {
  usage: "KEY | 'Type[title]' [ATTRIBUTE] [FLAGS]",
  description: `For a key: its value in Hiera, the file and line of each part, and what it outranked.
For a resource: who declared it, through which includes, and where each attribute is set.
For an attribute: the chain back through variables, parameters and templates, to data and facts.
It runs the node's code first, so it agrees with a run. Nothing on the machine changes.
It exits 1 if there is no such value or resource, or the code fails.`,
  examples: [
    ['Find who sets a class parameter', 'bunraku why ntp::servers --node web01.example.com --facts web01.json'],
    ['Find who declares a resource', "bunraku why 'Package[nginx]'"],
    ["Follow a file's content to its data", "bunraku why 'File[/etc/ntp.conf]' content"],
  ],
  flags: {
    ...nodeFlags,
    ...repoFlag,
    all: { doc: 'Show every step, and for a key every level that was tried.' },
    'render-as': { placeholder: 's|json|yaml|markdown', doc: 'The format: by default, text (s).' },
  },
  settings: [...siteSettingNames, 'knockout_reach'],
  section: 'server',

  run({ flags, operands, settings, terminal }) {
    const [subject = '', attribute] = operands
    const reference = readResourceName(subject)
    if (operands.length === 0 || operands.length > (reference ? 2 : 1)) {
      const help = "Quote a resource, as in: bunraku why 'File[/etc/motd]' content"
      throw problem('usage', 'why takes one key, or one resource and perhaps an attribute', undefined, { help })
    }
    const format = formatOf(flags)
    // The code's own notices are not what was asked for.
    if (terminal.level === 'notice') terminal.level = 'warning'
    const site = new Site({
      settings,
      log: terminal,
      path: flags.get('repo'),
      node: flags.get('node'),
      facts: flags.get('facts'),
    })
    try {
      suggestRepo(site, flags, terminal)
      const asking = { site, format, isAll: isOn(flags, 'all'), terminal }
      const isResource = reference && (attribute !== undefined || namesType(subject, site))
      return isResource ? whyResource(reference, attribute, asking) : whyKey(subject, asking)
    } finally {
      site.close()
    }
  },
}
