import { caSettingNames } from '../code/settings/ca.ts'
import { poolSettings } from '../code/settings/pool.ts'
import { serverSettings } from '../code/settings/server.ts'
import type { SettingName } from '../code/settings/settings.ts'
import { storeSettings } from '../code/settings/store.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { keepHeapSmall } from '../server/heap.ts'
import { ServerLog } from '../server/log.ts'
import { serve } from '../server/server.ts'
import type { Command } from './command.ts'

export const serverCommand: Command = {
  usage: '[FLAGS]',
  description: `Serves catalogs, files and certificates to bunraku's agent and to Puppet's, and keeps their reports.
At its first start it makes its CA and its store, and deploys the environments. After that it serves new code only
once 'bunraku deploy' has accepted it. It stays in the foreground, and on SIGTERM finishes what it has begun.`,
  examples: [
    ['Serve a folder of environments', 'bunraku server --environmentpath /etc/puppetlabs/code/environments'],
    ["Take over Puppet's CA", 'bunraku server --cadir /etc/puppetlabs/puppetserver/ca'],
  ],
  // Only settings, since the systemd unit gives the same arguments to `deploy` for a reload.
  flags: {},
  settings: [
    'environmentpath',
    'certname',
    'statedir',
    'serverport',
    'fileserverconfig',
    'node_terminus',
    'external_nodes',
    'exports_from',
    'node_ttl',
    'overdue_after',
    'operator_certnames',
    ...caSettingNames,
    ...(Object.keys({ ...serverSettings, ...poolSettings, ...storeSettings }) as SettingName[]),
  ],
  section: 'server',

  async run({ operands, settings, terminal }) {
    if (operands.length > 0)
      throw problem('usage', 'server takes only flags', undefined, { help: 'Try --environmentpath.' })
    keepHeapSmall()
    const wanted = settings.get('log_format')
    const log = new ServerLog({
      format: wanted === 'auto' ? (terminal.isTerminal('stderr') ? 'text' : 'json') : wanted,
      shows: (level) => terminal.shows(level),
      write: (line) => terminal.write('stderr', line),
    })
    const stopping = new AbortController()
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort())
    // Scripts written for puppetserver send it to have code read again, and by default it would end the process.
    process.on('SIGHUP', () => log.say('notice', "SIGHUP does nothing: 'bunraku deploy' switches to new code"))
    await serve({ settings, log, watch: settings.get('watch'), stop: stopping.signal })
    // A request that outlasted drain_timeout may still be waiting for its classifier.
    setTimeout(() => process.exit(), 1000).unref()
    return 0
  },
}
