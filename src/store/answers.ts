// A store's answers to what compiles ask about the fleet.
import type { Settings } from '../code/settings/settings.ts'
import type { FleetQuestion } from '../compiler/fleet.ts'
import { answerExported } from './catalogs/exports.ts'
import { answerPql } from './pql/answer.ts'
import type { Store } from './store.ts'

/** JSON. A bad query, or a store that fails, is a Problem. */
export async function answerFleet(store: Store, settings: Settings, question: FleetQuestion): Promise<string> {
  switch (question.kind) {
    case 'nodes': {
      const { nodes } = await store.views.search(question.view, question.query, settings.get('node_ttl'))
      return `[${nodes.join(',')}]`
    }
    case 'exported':
      return answerExported(store.database, settings, question)
    case 'pql':
      return answerPql(store.database, settings, question)
  }
}
