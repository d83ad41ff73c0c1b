// Which requests are signed without an operator.
import * as path from 'node:path'
import { diskFiles, readSource } from '../code/files.ts'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { run } from '../host/process.ts'
import { isExecutable } from '../host/programs.ts'
import type { SigningRequest } from './request-checks.ts'

const policySeconds = 30
/** Anyone may send a request, so they must not be able to start any number of programs. */
const mostPolicies = 16

export class Autosigner {
  private running = 0

  /** `setting` is true, false or a file. The file is read at each request, so a change needs no restart. */
  constructor(
    private readonly setting: string,
    private readonly log: Log,
  ) {}

  /** Whether a request that came now would have to wait for a policy program. */
  get isBusy(): boolean {
    return this.running >= mostPolicies
  }

  /** `name` means that anyone who asked under that name would have been accepted. */
  async accepts(request: SigningRequest): Promise<'name' | 'policy' | false> {
    const word = this.setting.toLowerCase()
    if (word === 'true' || word === 'false' || word === '') return word === 'true' && 'name'
    const file = path.resolve(this.setting)
    try {
      if (isExecutable(file)) return (await this.askPolicy(file, request)) && 'policy'
      return this.isListed(file, request.certname) && 'name'
    } catch (error) {
      const at = error instanceof Problem ? error.diagnostics[0]?.at : undefined
      this.log.report(
        warning(
          'autosign-failed',
          `${request.certname} was not autosigned: ${(error as Error).message}`,
          at ?? { file },
        ),
      )
      return false
    }
  }

  private isListed(file: string, certname: string): boolean {
    const lines = readSource(diskFiles, file)?.text.split(/\r\n?|\n/) ?? []
    if (lines[0]?.startsWith('#!')) throw new Error('this looks like a policy program, but it is not executable')
    return lines.some((line, index) => {
      const entry = line.trim().toLowerCase()
      if (entry.startsWith('#')) return false
      if (entry === '*' || entry === certname) return true
      if (/^\*\.[^*]+$/.test(entry)) return certname.endsWith(entry.slice(1))
      // Puppet matches nothing with these, and a list that moves here must not begin to sign more than it did.
      if (entry.includes('*'))
        this.log.report(
          warning(
            'autosign-pattern',
            `${entry} matches no name`,
            { file, line: index + 1 },
            { help: 'A star stands only at the start, as in *.example.com.' },
          ),
        )
      return false
    })
  }

  private async askPolicy(program: string, { certname, pem }: SigningRequest): Promise<boolean> {
    this.running++
    try {
      const { status, timedOut, output } = await run([program, certname], { input: pem, timeout: policySeconds })
      if (output.trim() !== '') this.log.say('debug', output.trim(), 'Autosign policy')
      if (timedOut) throw new Error(`the policy program took more than ${policySeconds} s`)
      return status === 0
    } finally {
      this.running--
    }
  }
}
