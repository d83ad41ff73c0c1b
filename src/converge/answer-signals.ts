import type { ManagedResource } from '../resources/contract.ts'
import type { Refreshes, Signals } from './refreshes.ts'
import type { Visit } from './visit.ts'

/** Delivers the refresh that a resource is due, or leaves it owed. `managed` is absent where it was not evaluated. */
export async function answerSignals(
  visit: Visit,
  managed: ManagedResource | undefined,
  signals: Signals,
  refreshes: Refreshes,
): Promise<void> {
  const { entry } = visit
  const { changed, pending, withheld } = signals
  const debt = refreshes.debtOf(entry)
  const due = changed.length > 0 || debt !== undefined
  if (managed?.refresh && (due || pending.length > 0)) {
    if (changed.length > 0) await visit.refresh(managed, changed, true)
    else if (debt !== undefined) await visit.refresh(managed, [debt], true, ' in an earlier run')
    else await visit.refresh(managed, pending, false)
    if (due && !visit.noop) return refreshes.delivered(entry)
  }
  const remains = !visit.noop && (withheld.length > 0 || (!managed && changed.length > 0))
  refreshes.close(entry, remains)
  if (remains && refreshes.hasLedger && refreshes.canRefresh(entry)) {
    visit.say('info', 'its refresh is owed to a later run')
  }
}
