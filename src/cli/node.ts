import { problem } from '../diagnostics/diagnostic.ts'
import { nodeStates, runStatuses } from '../store/views/fleet.ts'
import { hashIn } from '../store/views/hash-in.ts'
import { unknownNode } from '../store/views/shown-node.ts'
import { wantsJson, type Command, type Invocation } from './command.ts'
import { fleetSettingNames, withFleetSource } from './fleet-source.ts'
import { listText, nodeText } from './fleet/node-text.ts'
import { indentedJson } from './indented-json.ts'
import { actionOf, forEachName, withStore } from './store-commands.ts'

type Action = (invocation: Invocation) => Promise<number>

function namesIn({ operands: [verb, ...names] }: Invocation, most: number): string[] {
  if (names.length === 0 || names.length > most || names.includes(''))
    throw problem('usage', `node ${verb} takes the name of one node${most > 1 ? ' or more' : ''}`)
  return names.map((name) => name.toLowerCase())
}

function choiceOf<Word extends string>({ flags }: Invocation, flag: string, words: readonly Word[]): Word | undefined {
  const given = flags.get(flag)
  if (given === undefined || words.includes(given as Word)) return given as Word | undefined
  throw problem('usage', `--${flag} must be one of ${words.join(', ')}, not '${given}'`)
}

const list: Action = async (invocation) => {
  const { operands, terminal } = invocation
  if (operands.length > 1)
    throw problem('usage', `node list does not take '${operands[1]}'`, undefined, {
      help: "'bunraku search QUERY' finds nodes by name, role or attribute.",
    })
  const isJson = wantsJson(invocation)
  const filter = {
    state: choiceOf(invocation, 'state', nodeStates),
    status: choiceOf(invocation, 'status', runStatuses),
  }
  const { nodes } = await withFleetSource(invocation, (source) => source.list(filter))
  if (isJson) terminal.print(JSON.stringify(nodes, undefined, 2))
  else if (nodes.length > 0) terminal.print(listText(nodes))
  else terminal.say('notice', 'There are no such nodes')
  return 0
}

const show: Action = async (invocation) => {
  const [isJson, [name]] = [wantsJson(invocation), namesIn(invocation, 1)]
  const shown = hashIn(await withFleetSource(invocation, (source) => source.show(name!)))
  if (isJson) for (const key of ['state', 'differences', 'summary']) shown.delete(key)
  invocation.terminal.print(isJson ? indentedJson(shown) : nodeText(shown))
  return 0
}

const deactivate: Action = (invocation) => {
  const [names, { terminal }] = [namesIn(invocation, Infinity), invocation]
  return withFleetSource(invocation, (source) =>
    forEachName(names, invocation, async (name) => {
      await source.deactivate(name)
      terminal.print(`Deactivated ${name}, until it next asks for a catalog`)
    }),
  )
}

const forget: Action = (invocation) => {
  const [[name], { settings, terminal }] = [namesIn(invocation, 1), invocation]
  if (settings.isOnCommandLine('server'))
    throw problem('usage', 'node forget works only on the store', undefined, {
      help: "Run it as the server's user, with the server's --vardir or --database.",
    })
  return withStore(invocation, async (store) => {
    if (!(await store.nodes.forget(name!))) throw unknownNode('store', name!, await store.nodes.names())
    terminal.print(`Forgot the facts, reports and backed-up files of ${name}`)
    return 0
  })
}

export const nodeCommand: Command = {
  usage: 'list | show NAME | deactivate NAME... | forget NAME [FLAGS]',
  description: `list gives each node's state and last run.
show tells what a node should be, what it has become, where the two differ, and how its last run went.
deactivate takes a node out of the converged view, and withdraws its exports, until it next asks for a catalog.
forget removes all that came from a node, and lets its releases be pruned. Its certificate and its intent stay.
It reads a store (--vardir, --database), a server (--server), or the inventory's files alone (--inventory).`,
  examples: [
    ['Find the nodes that have not caught up with the inventory', 'bunraku node list --state behind'],
    ['See why a node is on its last good catalog', 'bunraku node show web01.example.com'],
    ['Take a node out of the pools', 'bunraku node deactivate web01.example.com --server puppet --token_file ~/token'],
    ['Retire a node', 'bunraku ca clean web01.example.com && bunraku node forget web01.example.com'],
  ],
  flags: {
    state: { placeholder: 'STATE', doc: `With list, only the nodes in this state: ${nodeStates.join(', ')}.` },
    status: { placeholder: runStatuses.join('|'), doc: 'With list, only the nodes whose last run ended so.' },
    'render-as': { placeholder: 's|json', doc: 'The format of list and show.' },
  },
  settings: fleetSettingNames,
  section: 'server',

  run: (invocation) => actionOf({ list, show, deactivate, forget }, invocation)(invocation),
}
