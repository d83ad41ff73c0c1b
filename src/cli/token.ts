import { duration } from '../code/settings/definition.ts'
import { storePlaceNames } from '../code/settings/store.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { rights, type Right } from '../store/tokens.ts'
import { wantsJson, type Command, type Invocation } from './command.ts'
import { shortTime } from './plain-text.ts'
import { actionOf, withStore } from './store-commands.ts'
import { alignedRows } from './table.ts'

type Action = (invocation: Invocation) => Promise<void>

const century = 100 * 365 * 86_400

function nameIn({ operands: [verb, name, extra] }: Invocation): string {
  if (name === undefined || extra !== undefined) throw problem('usage', `token ${verb} takes the name of one token`)
  // The token itself, given by mistake, must not end up in a list or a message.
  if (name.startsWith('bunraku_')) throw problem('usage', `token ${verb} takes a token's name, and not the token`)
  if (!/^\w[\w.@-]{0,99}$/.test(name))
    throw problem('usage', "A token's name has up to 100 letters, digits, dots, dashes, underscores and @")
  return name
}

function rightsIn({ flags }: Invocation): Right[] {
  const given =
    flags
      .get('allow')
      ?.split(/[\s,]+/)
      .filter(Boolean) ?? []
  const unknown = given.find((each) => !rights.includes(each as Right))
  if (unknown === undefined) return given as Right[]
  const help = didYouMean(unknown, rights) ?? `The rights are ${rights.join(', ')}.`
  throw problem('usage', `There is no right '${unknown}'`, undefined, { help })
}

function lifetimeIn({ flags }: Invocation): number {
  const given = flags.get('lifetime') ?? 'unlimited'
  const seconds = duration('', '').read(given)
  if (!seconds) throw problem('usage', `--lifetime must be a time such as 12h, 90d or unlimited, not '${given}'`)
  return seconds > century ? Infinity : seconds
}

const create: Action = async (invocation) => {
  const [name, allowed, seconds] = [nameIn(invocation), rightsIn(invocation), lifetimeIn(invocation)]
  invocation.terminal.print(await withStore(invocation, ({ tokens }) => tokens.create(name, allowed, seconds)))
  invocation.terminal.say('notice', `Made the token ${name}. It cannot be shown again.`)
}

const list: Action = async (invocation) => {
  const { operands, terminal } = invocation
  if (operands.length > 1) throw problem('usage', 'token list takes no names')
  const isJson = wantsJson(invocation)
  const tokens = (await withStore(invocation, (store) => store.tokens.list())).map((token) => ({
    name: token.name,
    rights: token.rights,
    created_at: new Date(token.createdAt).toISOString(),
    expires_at: token.expiresAt === null ? null : new Date(token.expiresAt).toISOString(),
  }))
  const rows = tokens.map(({ name, rights: own, created_at, expires_at: end }) => [
    name,
    own.join(','),
    shortTime(created_at),
    end === null ? 'never' : `${shortTime(end)}${Date.parse(end) <= Date.now() ? ' (expired)' : ''}`,
  ])
  if (isJson) terminal.print(JSON.stringify(tokens, undefined, 2))
  else if (rows.length > 0) terminal.print(alignedRows([['NAME', 'RIGHTS', 'MADE', 'EXPIRES'], ...rows]))
  else terminal.say('notice', 'There are no tokens')
}

const revoke: Action = (invocation) => {
  const name = nameIn(invocation)
  return withStore(invocation, async ({ tokens }) => {
    if (await tokens.revoke(name)) return invocation.terminal.print(`Revoked the token ${name}`)
    const known = (await tokens.list()).map((token) => token.name)
    throw problem('unknown-token', `There is no token ${name}`, undefined, { help: didYouMean(name, known) })
  })
}

export const tokenCommand: Command = {
  usage: 'create NAME | list | revoke NAME [FLAGS]',
  description: `create prints a new token for the server's HTTP API, once. The store keeps only its hash.
revoke ends one, at once and on every server. A token can read the whole fleet's attributes, facts and reports.
Run it as the server's user, with the server's --vardir, --statedir or --database.`,
  examples: [
    ['Make a token for a dashboard', '(umask 077; bunraku token create dashboard > dashboard.token)'],
    ['Make one for CI, whose compiles collect exports', 'bunraku token create ci --allow exports --lifetime 90d'],
  ],
  flags: {
    allow: {
      placeholder: 'RIGHT,RIGHT',
      doc: "With create, more than reading: 'exports' gives exports and PQL's parameters, with their secrets; 'deactivate'.",
    },
    lifetime: { placeholder: 'TIME', doc: 'With create, when it expires, such as 12h or 90d. By default, never.' },
    'render-as': { placeholder: 's|json', doc: 'The format of list.' },
  },
  settings: storePlaceNames,
  section: 'server',

  async run(invocation) {
    await actionOf({ create, list, revoke }, invocation)(invocation)
    return 0
  },
}
