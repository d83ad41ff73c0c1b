import { planIntended } from '../../src/store/views/intended.ts'
import { reportOf } from '../store/support.ts'

export const week = 7 * 86_400
export const silences = { nodeTtl: week, overdueAfter: 7200 }

export function intentOf(name, attributes = {}, roles = ['web']) {
  const run_list = roles.map((role) => `role[${role}]`)
  return JSON.stringify({ name, environment: 'production', run_list, roles, recipes: [], attributes })
}

/** Drives a store as a server's routes do. Each step takes a second. */
export function driver({ store, clock }) {
  let catalogs = 0
  const intents = new Map()
  const tick = () => (clock.now += 1000)
  const self = {
    store,
    clock,
    intend(...texts) {
      intents.clear()
      for (const text of texts) intents.set(JSON.parse(text).name, text)
      return planIntended(store.database.read, intents).then((work) => store.database.write(work))
    },
    /** Gives what reports the catalog's run. `values` are the facts, or their JSON. */
    async serve(name, values = {}, more = {}) {
      const [uuid, time] = [`catalog-${++catalogs}`, tick()]
      const facts = `{"name":"${name}","values":${typeof values === 'string' ? values : JSON.stringify(values)}}`
      const served = { environment: 'production', release: 'r', facts, uuid, intent: intents.get(name), ...more }
      await store.nodes.recordCatalog(name, served)
      return (fields = {}) => {
        tick()
        return store.reports.add(name, reportOf(name, time, { catalog_uuid: uuid, ...fields }), week)
      }
    },
    run: async (name, values, fields) => (await self.serve(name, values))(fields),
    find: async (query = '*:*', paging = {}) =>
      (await store.views.search('converged', query, week, paging)).nodes.map((json) => JSON.parse(json)),
    names: async (query) => (await self.find(query)).map(({ name }) => name),
    states: async () =>
      Object.fromEntries((await store.views.list(silences)).nodes.map(({ name, state }) => [name, state])),
  }
  return self
}
