// Where `--logdest` sends messages, other than the console.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { problem } from '../diagnostics/diagnostic.ts'
import type { LogLevel } from '../diagnostics/log.ts'
import { query } from '../host/process.ts'
import { missingProgram } from '../host/programs.ts'
import type { Destination, Terminal } from './terminal.ts'

function syslog(): Destination {
  const missing = missingProgram('logger')
  if (missing) throw problem('usage', `--logdest syslog cannot be used: ${missing}`)
  return (level: LogLevel, text) => void query(['logger', '-t', 'bunraku', '-p', `daemon.${level}`], { input: text })
}

function logFile(file: string): Destination {
  let descriptor: number
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    descriptor = fs.openSync(file, 'a', 0o640)
  } catch (thrown) {
    throw problem('usage', `The log ${file} cannot be opened: ${(thrown as NodeJS.ErrnoException).code}`)
  }
  return (_level, text) => {
    try {
      fs.appendFileSync(descriptor, `${new Date().toISOString()} ${text}`)
    } catch {
      // A full disk must neither stop the run nor hide what it says.
      process.stderr.write(text)
    }
  }
}

export function sendLogsTo(names: string, terminal: Terminal): void {
  const wanted = names.split(',').map((name) => name.trim())
  const others = wanted.filter((name) => name !== 'console')
  terminal.destinations = others.map((name) => {
    if (name === 'syslog') return syslog()
    if (name.startsWith('/') && !/\.jsonl?$/.test(name)) return logFile(name)
    const help = 'Give console, syslog or the absolute path of a text file. Logs in JSON are not supported.'
    throw problem('usage', `'${name}' is not a log destination`, undefined, { help })
  })
  terminal.console = others.length < wanted.length
}
