import { Site } from '../apply/site.ts'
import { evaluateSite, outsideCaller } from '../compiler/compile.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import type { Explanation } from '../hiera/explanation.ts'
import { nodeFlags, siteSettingNames, type Command } from './command.ts'
import { accountOf } from './explanation/account.ts'
import { formatOf, render, repoFlag } from './explanation/output.ts'
import { explanationText, summaryText } from './explanation/text.ts'

export const whyCommand: Command = {
  usage: 'KEY [FLAGS]',
  description: `Shows a key's value in Hiera, the file and line of each part, and what it outranked.
It runs the node's code first, and shows the lookup that the code made, so it agrees with a run.
Nothing on the machine changes. It exits 1 if the key has no value or the code fails.`,
  examples: [
    ['Find who sets a class parameter', 'bunraku why ntp::servers --node web01.example.com --facts web01.json'],
  ],
  flags: {
    ...nodeFlags,
    ...repoFlag,
    'render-as': { placeholder: 's|json|yaml', doc: 'The format: by default, text (s).' },
  },
  settings: [...siteSettingNames, 'knockout_reach'],
  section: 'server',

  run({ flags, operands, settings, terminal }) {
    const [key] = operands
    if (key === undefined || operands.length > 1) throw problem('usage', 'why takes one key')
    const format = formatOf(flags, 's')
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
      const compiler = site.startCompile()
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
      const explanations = made.length > 0 ? made : [hiera.explain(key, outsideCaller(compiler, 'why', scope))]
      const accounts = explanations.map((explanation) => accountOf(explanation, secrets))
      const texts = new Set(
        accounts.map((account) => {
          if (format !== 's') return render(account, format)
          return account.value === undefined ? explanationText(account) : summaryText(account)
        }),
      )
      const preface = texts.size > 1 ? ['The code looked this key up more than once, with different outcomes.\n'] : []
      const closing = made.length === 0 ? ["The node's code did not look this key up itself."] : []
      terminal.print((format === 's' ? [...preface, ...texts, ...closing] : [...texts]).join('\n'))
      return scope && accounts.some(({ value }) => value !== undefined) ? 0 : 1
    } finally {
      site.close()
    }
  },
}
