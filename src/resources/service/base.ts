import type { WantedService } from '../../catalog/types/service.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { commandLineOf, runningProcesses } from '../../host/process-table.ts'
import { shell } from '../../host/process.ts'
import { runOrFail } from '../../host/tools.ts'
import { Regexp } from '../../values/regexp.ts'
import type { ServiceProvider } from './provider.ts'

/** We and whatever started us are passed over: our own command line may well hold the name of the service. */
export function findProcess({ pattern, binary, name }: WantedService): number | undefined {
  const table = runningProcesses()
  const ours = new Set([process.pid])
  for (const pid of ours) ours.add(table.find((entry) => entry.pid === pid)?.parent ?? pid)
  const expression = new Regexp(pattern ?? binary ?? name)
  return table.find((entry) => !ours.has(entry.pid) && expression.test(commandLineOf(entry)))?.pid
}

export const baseProvider: ServiceProvider = {
  unsuitable: () => undefined,
  isRunning: (service) => findProcess(service) !== undefined,
  async start({ binary }) {
    if (binary === undefined) throw problem('missing-attribute', "It needs 'start' or 'binary' to be started")
    await runOrFail(shell(binary), { shown: binary })
  },
  async stop(service) {
    const pid = findProcess(service)
    if (pid !== undefined) process.kill(pid, 'SIGTERM')
  },
}
