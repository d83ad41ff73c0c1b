import { error, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Source } from '../diagnostics/source.ts'
import { run } from '../host/process.ts'
import { commandFailed } from '../host/tools.ts'
import { rubyFlags, shimFile } from '../ruby/locate.ts'

const timeLimitSeconds = 300

/** Has Ruby parse templates. It runs none of their code, and unlike the bridge it does not block this process. */
export async function checkErb(ruby: string, templates: readonly Source[]): Promise<Diagnostic[]> {
  if (templates.length === 0) return []
  const input = JSON.stringify(templates.map(({ text }) => text))
  const options = { input, separateErrors: true, timeout: timeLimitSeconds }
  const result = await run([ruby, ...rubyFlags, shimFile('check_templates.rb')], options)
  if (result.status !== 0) throw commandFailed(`${ruby}, parsing templates,`, result, result.errors)
  const faults = JSON.parse(result.output) as [index: number, line: number, message: string][]
  return faults.map(([index, line, message]) => {
    const { path: file, text } = templates[index]!
    // A missing `end` is noticed only in the code that ERB adds after the last line.
    const at = { file, line: Math.min(Math.max(line, 1), text.trimEnd().split('\n').length) }
    return error('erb-syntax', `The Ruby of this template does not parse: ${message}`, at)
  })
}
