import { storePlaceNames } from '../code/settings/store.ts'
import { deploy, shortId, type DeployOptions } from '../deploy/deploy.ts'
import { listReleases, type Listed } from '../deploy/list.ts'
import { retire, rollBack } from '../deploy/rollback.ts'
import { problem, warning } from '../diagnostics/diagnostic.ts'
import { openStoreOf } from '../store/store.ts'
import { nodeCheck } from './check-nodes.ts'
import { isOn, type Command, type Invocation } from './command.ts'
import { shortTime } from './plain-text.ts'
import { agentFlag } from './review-fleet.ts'
import { alignedRows } from './table.ts'

const actions = ['list', 'rollback', 'retire'] as const
type Action = (typeof actions)[number] | undefined

function actionOf({ flags, operands }: Invocation): Action {
  const [action, other] = actions.filter((name) => isOn(flags, name))
  if (other) throw problem('usage', `--${action} and --${other} cannot be used together`)
  if (isOn(flags, 'check-nodes') && action) throw problem('usage', `--check-nodes does not go with --${action}`)
  if (flags.has('facts-dir') && !isOn(flags, 'check-nodes'))
    throw problem('usage', '--facts-dir goes with --check-nodes')
  if (flags.has('to') && action !== 'rollback') throw problem('usage', '--to goes with --rollback')
  if (flags.has('render-as') && (action !== 'list' || flags.get('render-as') !== 'json')) {
    throw problem('usage', 'Only --list can be rendered, and only as json')
  }
  if (action === 'rollback' && operands.length > 1) throw problem('usage', '--rollback takes one environment')
  if (action === 'retire' && operands.length === 0) throw problem('usage', '--retire needs the name of an environment')
  return action
}

function table(rows: readonly Listed[]): string {
  const cells = rows.map(({ environment, code_id, current, since, reason, config_version }) => [
    environment,
    code_id ? shortId(code_id) : '-',
    shortTime(since),
    `${reason}${current ? ', current' : ''}`,
    config_version ?? '-',
  ])
  return alignedRows([['ENVIRONMENT', 'RELEASE', 'SINCE', 'BY', 'VERSION'], ...cells])
}

async function act(action: Action, options: DeployOptions, invocation: Invocation): Promise<number> {
  const { flags, operands, settings, terminal } = invocation
  if (action === 'list') {
    const rows = await listReleases(options.store, operands)
    terminal.print(flags.has('render-as') ? JSON.stringify(rows, undefined, 2) : table(rows))
  } else if (action === 'rollback') {
    const [name = settings.get('environment')] = operands
    terminal.say('notice', `${name} is back at release ${shortId(await rollBack(options, name, flags.get('to')))}`)
  } else if (action === 'retire') {
    for (const name of operands) {
      await retire(options, name)
      terminal.say('notice', `${name} is no longer served`)
    }
  } else {
    const named = operands.length > 0 ? operands : undefined
    const vet = isOn(flags, 'check-nodes') ? await nodeCheck(invocation, options.store) : undefined
    const { ok } = await deploy({ ...options, environments: named, vet })
    // The server's unit has a statedir of its own, so a bare `bunraku deploy` can succeed and change nothing that is served.
    const isChosen =
      settings.isOnCommandLine('statedir') || settings.isOnCommandLine('vardir') || settings.isGiven('database')
    if (!isChosen && !(await options.store.certificates.authority())) {
      const help = "If a server is running, give this command that server's --statedir or --vardir."
      const message = `No server has used the store in ${settings.get('statedir')} yet`
      terminal.report(warning('store-unused', message, undefined, { help }))
    }
    return ok ? 0 : 1
  }
  return 0
}

export const deployCommand: Command = {
  usage: '[ENVIRONMENT...] [FLAGS]',
  description: `Parses all code and data of each environment, and makes it the release that the server serves.
The inventory is deployed with production, and checked with it.
An environment with a fault keeps its old release, and the exit code is 1. One that is gone is retired.
Run it as the server's user, with the server's --vardir or --statedir. The server need not be restarted.`,
  examples: [
    ['Deploy what r10k has written', 'r10k deploy environment -m && bunraku deploy'],
    ['Deploy each branch of a repository', 'bunraku deploy --deploy_repository /srv/git/control.git'],
    ['Deploy only what compiles for every node', 'bunraku deploy --check-nodes'],
    ["Undo production's last deploy", 'bunraku deploy --rollback production'],
  ],
  flags: {
    'check-nodes': { doc: "Validate each new release for its environment's nodes, and refuse it if that fails." },
    'facts-dir': { placeholder: 'DIR', doc: "With --check-nodes: the nodes' facts, in place of the store's." },
    ...agentFlag,
    list: { doc: 'Show what each environment serves, or the history of those named.' },
    rollback: { doc: 'Return an environment to the release before.' },
    to: { placeholder: 'RELEASE', doc: "With --rollback: the start of the release's id." },
    retire: { doc: 'Stop serving the environments named.' },
    'render-as': { placeholder: 'json', doc: 'The format of --list.' },
  },
  settings: [
    'environmentpath',
    'deploy_repository',
    'deploy_timeout',
    'basemodulepath',
    'hiera_config',
    'inventory',
    'inventory_environment',
    ...storePlaceNames,
  ],
  section: 'server',

  async run(invocation) {
    const { settings, terminal } = invocation
    const action = actionOf(invocation)
    if (action !== 'list') terminal.notices = 'stdout'
    const store = await openStoreOf(settings, { mustExist: action !== undefined })
    try {
      return await act(action, { store, settings, log: terminal }, invocation)
    } finally {
      await store.close()
    }
  },
}
