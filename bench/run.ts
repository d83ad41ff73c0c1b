// `npm run bench [-- JOB...]`: times bunraku beside its peers on a throwaway host, and prints a Markdown table.
import { execFileSync, spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { which } from '../src/host/programs.ts'
import { jobs, workerName } from './jobs.ts'

const shared = path.join(import.meta.dirname, '../../shared')

function refuse(message: string): never {
  console.error(message)
  process.exit(1)
}

function enterThrowawayHost(names: readonly string[]): never {
  if (!fs.existsSync(shared)) refuse('The benchmarks use the conformance suites and their tools, in ../shared.')
  const peers = {
    puppet: 'puppet-agent',
    'cf-agent': 'cfengine3',
    ...((names.length === 0 || names.includes('server')) && { puppetserver: 'puppetserver' }),
  }
  const missing = Object.entries(peers).flatMap(([program, name]) => (which(program) ? [] : name))
  if (missing.length > 0) refuse(`Install the peers first: apt-get install ${missing.join(' ')}`)
  const modules = execFileSync(`${shared}/tools/forge-modules`, { encoding: 'utf8' }).trim()
  const self = [process.execPath, ...process.execArgv, import.meta.filename, '--inside', modules, ...names]
  const { status } = spawnSync(`${shared}/tools/throwaway-host`, ['--hostname', workerName, ...self], {
    stdio: 'inherit',
  })
  process.exit(status ?? 1)
}

async function runJobs(modules: string, names: readonly string[]): Promise<void> {
  if (os.hostname() !== workerName) refuse('The jobs change the machine, so they run only on a throwaway host.')
  const materials = { conformance: `${shared}/conformance`, modules, scratch: fs.mkdtempSync('/var/tmp/bench-') }
  const puppet = execFileSync('puppet', ['--version'], { encoding: 'utf8' }).trim()
  console.log(
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}; Node ${process.version}; Puppet ${puppet}\n`,
  )
  console.log('| work | bunraku | beside | ratio |\n|---|---|---|---|')
  for (const name of names.length > 0 ? names : Object.keys(jobs)) {
    const job = jobs[name] ?? refuse(`There is no job '${name}'. The jobs are ${Object.keys(jobs).join(', ')}.`)
    for (const row of await job(materials)) console.log(`| ${row.join(' | ')} |`)
  }
}

const args = process.argv.slice(2)
if (args[0] === '--inside') await runJobs(args[1]!, args.slice(2))
else enterThrowawayHost(args)
