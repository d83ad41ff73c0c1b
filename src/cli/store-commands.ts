// What the commands that work on a server's store have in common.
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { openStoreOf, type Store } from '../store/store.ts'
import type { Invocation } from './command.ts'

/** The first operand, as one of a command's actions. */
export function actionOf<Action>(actions: Readonly<Record<string, Action>>, { operands: [name] }: Invocation): Action {
  if (name !== undefined && Object.hasOwn(actions, name)) return actions[name]!
  const names = Object.keys(actions)
  const help = (name && didYouMean(name, names)) || `The actions are ${names.join(', ')}.`
  throw problem(
    'usage',
    name === undefined ? 'This command needs an action' : `There is no action '${name}'`,
    undefined,
    { help },
  )
}

export async function withStore<T>({ settings }: Invocation, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStoreOf(settings, { mustExist: true })
  try {
    return await work(store)
  } finally {
    await store.close()
  }
}

/** One name's fault does not stop the others. */
export async function forEachName(
  names: readonly string[],
  { terminal }: Invocation,
  act: (name: string) => Promise<void>,
): Promise<number> {
  let code = 0
  for (const name of names) {
    try {
      await act(name)
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      for (const fault of error.diagnostics) terminal.report(fault)
      code = 1
    }
  }
  return code
}
