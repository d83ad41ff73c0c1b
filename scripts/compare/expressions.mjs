// Evaluates generated expressions with Puppet and with the built bunraku, and prints how many agree.
//
//   node scripts/compare/expressions.mjs [RUNNER] [--seed N] [--count N] [--only FAMILY] [--show N]
//
// RUNNER is the conformance runner, which asks Puppet. Two answers agree when they print alike or both fail.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { parseArgs } from 'node:util'
import fc from 'fast-check'
import { families, preamble } from './expression-families.mjs'

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '500' },
    only: { type: 'string', default: '' },
    show: { type: 'string', default: '3' },
  },
})
const runner = path.resolve(positionals[0] ?? '../shared/conformance/run')
const command = path.join(import.meta.dirname, '../../dist/bunraku.cjs')

// Each expression is a template of its own, so that one which fails, even to parse, leaves the others standing.
const attempt = `Puppet::Functions.create_function(:attempt) do
  def attempt(template)
    call_function('inline_epp', template).dup.force_encoding('UTF-8').scrub.dump
  rescue StandardError, SystemStackError => e
    "FAILS #{e.message.b.dump[0, 200]}"
  end
end
`

function manifestFor(expressions) {
  const notices = expressions.map(({ text }) => {
    const template = `<%= with(${text}) |$result| { String($result, '%p') } %>`
    return `notice(attempt('${template.replace(/[\\']/g, '\\$&')}'))`
  })
  return `${preamble}\n${notices.join('\n')}\n`
}

function run(program, args, cwd) {
  const result = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 })
  if (result.status === 0) return result
  throw new Error(`${program} failed: ${result.error?.message ?? (result.stdout + result.stderr).slice(-2000)}`)
}

function askPuppet(manifest, folder) {
  fs.writeFileSync(`${folder}/all.cases`, `=== all\n${manifest}>>> lib/puppet/functions/attempt.rb\n${attempt}`)
  run(runner, ['--record', `${folder}/all.cases`])
  return JSON.parse(fs.readFileSync(`${folder}/all.expected.json`, 'utf8')).all[0].notices
}

function askBunraku(manifest, folder) {
  const files = { 'manifests/site.pp': manifest, 'lib/puppet/functions/attempt.rb': attempt }
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, 'production', name)
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, content)
  }
  const facts = path.join(path.dirname(runner), 'facts/debian12.json')
  const factsFile = path.join(folder, 'facts.json')
  const node = 'node1.example.com'
  const base = JSON.parse(fs.readFileSync(facts, 'utf8'))
  fs.writeFileSync(factsFile, JSON.stringify({ ...base, networking: { ...base.networking, fqdn: node } }))
  const args = ['compile', '--node', node, '--facts', factsFile, '--environmentpath', folder, '--color=false']
  return run(process.execPath, [command, ...args]).stderr.match(/(?<=^Notice: )Scope.*/gm)
}

const expressions = Object.entries(families)
  .filter(([family]) => new RegExp(flags.only).test(family))
  .flatMap(([family, generator]) => {
    const texts = fc.sample(generator, { seed: Number(flags.seed), numRuns: Number(flags.count), unbiased: true })
    return [...new Set(texts)].map((text) => ({ family, text }))
  })

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'bunraku-expressions-'))
try {
  const manifest = manifestFor(expressions)
  const [theirs, ours] = [askPuppet, askBunraku].map((ask) => {
    const answers = ask(manifest, folder)
    if (answers?.length !== expressions.length) throw new Error(`${ask.name} did not answer every expression`)
    // An answer is one line; a warning of Ruby's may follow it.
    return answers.map((notice) => notice.replace(/^Scope\(.*?\): /, '').split('\n')[0])
  })
  report(expressions.map((expression, at) => ({ ...expression, puppet: theirs[at], bunraku: ours[at] })))
} finally {
  fs.rmSync(folder, { recursive: true, force: true })
}

function report(results) {
  const fails = (answer) => answer.startsWith('FAILS')
  const differs = ({ puppet, bunraku }) => puppet !== bunraku && !(fails(puppet) && fails(bunraku))
  const summary = (some) => {
    const agreed = some.length - some.filter(differs).length
    const failed = some.filter(({ puppet }) => fails(puppet)).length
    return `${agreed} of ${some.length} agree (${((100 * agreed) / some.length).toFixed(2)}%); Puppet fails ${failed}`
  }
  for (const family of new Set(results.map((result) => result.family))) {
    const own = results.filter((result) => result.family === family)
    console.log(`${family}: ${summary(own)}`)
    const shortest = own.filter(differs).sort((a, b) => a.text.length - b.text.length)
    for (const { text, puppet, bunraku } of shortest.slice(0, Number(flags.show))) {
      console.log(`  ${text}\n    Puppet:  ${puppet}\n    bunraku: ${bunraku}`)
    }
  }
  console.log(`all: ${summary(results)}`)
}
