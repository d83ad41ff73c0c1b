import { storePlaceNames } from '../code/settings/store.ts'
import { removeStaleCheckouts } from '../deploy/checkout.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { counted } from '../diagnostics/wording.ts'
import { backUp, restore } from '../store/backup.ts'
import { moveStore } from '../store/move.ts'
import { retentionOf } from '../store/retention.ts'
import { storeOptionsOf } from '../store/store.ts'
import { isOn, type Command, type Invocation } from './command.ts'
import { actionOf, withStore } from './store-commands.ts'

function fileOf({ operands: [action, file, extra] }: Invocation): string {
  if (file === undefined || extra !== undefined) throw problem('usage', `store ${action} takes the name of one file`)
  return file
}

function takeNoOperand({ operands: [action, extra] }: Invocation): void {
  if (extra !== undefined) throw problem('usage', `store ${action} takes only flags`)
}

const isForced = ({ flags }: Invocation): boolean => isOn(flags, 'force')
const whereIs = (aside: string | undefined): string => (aside ? ` The store that was there is now ${aside}.` : '')

const actions: Readonly<Record<string, (invocation: Invocation, statedir: string) => Promise<string>>> = {
  async backup(invocation, statedir) {
    const file = fileOf(invocation)
    await withStore(invocation, (store) => backUp(store, statedir, file))
    return `Wrote ${file}. It holds the CA's key, so keep it secret.`
  },

  async restore(invocation, statedir) {
    const file = fileOf(invocation)
    const aside = await restore(file, statedir, isForced(invocation), storeOptionsOf(invocation.settings))
    return `Restored ${file}.${whereIs(aside)}\nAny certificate or token that was revoked after the backup was made must be revoked again.`
  },

  async move(invocation, statedir) {
    takeNoOperand(invocation)
    const { name, rows, aside } = await moveStore(statedir, storeOptionsOf(invocation.settings), isForced(invocation))
    const next = 'Set database in puppet.conf, and start the server.'
    return `Moved the store, of ${counted(rows, 'row')}, to ${name}.${whereIs(aside)}\n${next}`
  },

  prune(invocation, statedir) {
    takeNoOperand(invocation)
    return withStore(invocation, async (store) => {
      const { reports, releases, files, bytes } = await store.prune(retentionOf(invocation.settings))
      await removeStaleCheckouts(store, statedir)
      const size = `${(bytes / 2 ** 20).toFixed(1)} MB`
      return `Removed ${counted(reports, 'report')}, ${counted(releases.length, 'release')} and ${counted(files, 'file')} (${size})`
    })
  },
}

export const storeCommand: Command = {
  usage: 'backup FILE | restore FILE | move | prune [FLAGS]',
  description: `backup writes the whole store, the CA included, to one file. The server may be running.
restore makes that file the store. The server must be stopped.
move copies a SQLite store into the PostgreSQL database that --database names. The server must be stopped.
prune removes old reports, and the releases and files that nothing needs. A server does that every hour.
Run it as the server's user, with the server's --vardir or --statedir, and its --database if it has one.`,
  examples: [
    ['Back up', 'bunraku store backup /var/backups/bunraku.db'],
    ['Restore on a new machine', 'bunraku store restore /var/backups/bunraku.db'],
    ['Move to PostgreSQL', 'bunraku store move --database postgresql://bunraku@db.example.com/bunraku'],
  ],
  flags: { force: { doc: 'With restore or move: put aside the store that is there.' } },
  settings: [...storePlaceNames, 'report_ttl', 'keep_releases', 'bucket_ttl'],
  section: 'server',

  async run(invocation) {
    invocation.terminal.print(await actionOf(actions, invocation)(invocation, invocation.settings.get('statedir')))
    return 0
  },
}
