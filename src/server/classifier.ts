// The external node classifier, run without holding up other requests.
import { classifierCommand, readClassification } from '../apply/classifier.ts'
import type { Settings } from '../code/settings/settings.ts'
import { run } from '../host/process.ts'
import { commandFailed } from '../host/tools.ts'
import { Busy } from './refusal.ts'

export interface Classified {
  readonly environment: string | undefined
  /** What the program printed. */
  readonly text: string
}

const mostAtOnce = 64

export class Classifier {
  private readonly command: readonly string[] | undefined
  private running = 0

  constructor(private readonly settings: Settings) {
    if (settings.get('node_terminus') === 'exec') this.command = classifierCommand(settings.get('external_nodes'))
  }

  /** Undefined where the site has no classifier. */
  async classify(certname: string): Promise<Classified | undefined> {
    if (!this.command) return undefined
    if (this.running >= mostAtOnce) throw new Busy('too many nodes are being classified', 5)
    this.running++
    try {
      const command = [...this.command, certname]
      const result = await run(command, { separateErrors: true, timeout: this.settings.get('compile_timeout') })
      if (result.status !== 0) throw commandFailed(command.join(' '), result, result.errors)
      return { environment: readClassification(result.output, command[0]!).environment, text: result.output }
    } finally {
      this.running--
    }
  }
}
