import * as fs from 'node:fs'
import * as path from 'node:path'
import { Apply } from '../apply/apply.ts'
import { Site } from '../apply/site.ts'
import { exitCodeOf } from '../catalog/report.ts'
import { diskFiles, readSource } from '../code/files.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { isOn, siteSettingNames, type Command } from './command.ts'
import { sendLogsTo } from './log-destinations.ts'
import { interruptibly } from './run-output/interruption.ts'
import { RunOutput } from './run-output/run-output.ts'
import { closingWords, summaryTable } from './run-output/summary.ts'
import { isTerminal } from './standard-stream.ts'

function standardInput(): Source {
  return readSource({ ...diskFiles, bytes: () => fs.readFileSync(0) }, 'standard input')!
}

function savedCatalog(file: string): Source {
  const source = file === '-' ? standardInput() : readSource(diskFiles, path.resolve(file))
  if (!source) throw problem('missing-file', `The catalog ${file} does not exist`)
  return source
}

export const applyCommand: Command = {
  usage: '[CONTROL-REPO | MANIFEST] [FLAGS]',
  description: `Compiles this machine's catalog, validates all of it, and makes the machine match it.
With no path, -e or --catalog, it applies what is piped in, or else the environment's site manifest.
It exits 1 if the catalog could not be applied, and otherwise 0 unless a flag asks for more.`,
  examples: [
    ['See what a control repo would change', 'bunraku apply /srv/control-repo --noop --show_diff'],
    ['Apply it, and tell changes from failures', 'bunraku apply /srv/control-repo --detailed-exitcodes'],
    ['Apply one resource', `bunraku apply -e 'file { "/tmp/hello": content => "hello" }'`],
  ],
  flags: {
    execute: { short: 'e', placeholder: 'CODE', doc: 'Apply this code in place of the site manifest.' },
    catalog: { placeholder: 'FILE', doc: "Apply a catalog from 'bunraku compile' or Puppet; - is standard input." },
    'detailed-exitcodes': { doc: 'Exit 2 after changes, 4 after failures, and 6 after both.' },
    'fail-on-drift': { doc: 'Exit 2 if noop held a change back, 4 after failures, and 6 after both.' },
    'write-catalog-summary': { doc: "List the catalog's classes and resources in the statedir." },
    logdest: {
      short: 'l',
      placeholder: 'WHERE',
      doc: 'Log to console, syslog or a file; separate several with commas.',
    },
    test: { short: 't', doc: 'Short for --verbose --show_diff --detailed-exitcodes.' },
  },
  settings: ['noop', 'show_diff', 'tags', 'skip_tags', 'summarize', 'graph', 'statedir', ...siteSettingNames],

  async run({ flags, operands, settings, terminal }) {
    if (flags.has('logdest')) sendLogsTo(flags.get('logdest')!, terminal)
    const [text, file] = [flags.get('execute'), flags.get('catalog')]
    const given = [...operands, text, file].filter((one) => one !== undefined).length
    if (given > 1) throw problem('usage', 'apply takes one path, or -e, or --catalog')
    const saved = file === undefined ? undefined : savedCatalog(file)
    const written = text === undefined ? undefined : new Source('-e', text)
    const code = given === 0 && !isTerminal(0) ? standardInput() : written

    const testing = isOn(flags, 'test')
    if (testing && !terminal.shows('info')) terminal.level = 'info'
    terminal.notices = 'stdout'
    const log = new RunOutput(terminal)
    const site = new Site({ settings, log, path: operands[0], code })
    try {
      const unclassified = settings.get('node_terminus') !== 'exec'
      if (given === 0 && !code && unclassified && site.environment.sitePrograms().length === 0) {
        const help = "Give a path, -e or --catalog. 'bunraku apply --help' has examples."
        throw problem('usage', 'There is nothing to apply: the environment has no site manifest', undefined, { help })
      }
      const apply = new Apply(site)
      const catalog = apply.catalog(saved)
      if (isOn(flags, 'write-catalog-summary')) apply.writeSummary(catalog)
      const report = await interruptibly(log, (signal) =>
        apply.run(catalog, { signal, ...(testing && { showDiff: true }) }),
      )
      log.say('notice', closingWords(report))
      if (settings.get('summarize')) terminal.print(summaryTable(report))
      const detailed = testing || isOn(flags, 'detailed-exitcodes')
      return exitCodeOf(report, { detailed, failOnDrift: isOn(flags, 'fail-on-drift') })
    } finally {
      log.clear()
      site.close()
    }
  },
}
