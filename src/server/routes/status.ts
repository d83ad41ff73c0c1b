// For load balancers and monitoring. Anyone may ask, so nothing here names a node or an environment.
import type { FastifyInstance } from 'fastify'
import { version } from '../../../package.json'
import type { Services } from '../services.ts'

const statusOf = (state: string): number => (state === 'running' ? 200 : 503)

export function statusRoutes(app: FastifyInstance, { store, settings, pool, metrics }: Services): void {
  const options = { exposeHeadRoute: true }

  /** A server that cannot read its store can serve nothing. */
  const readState = (): Promise<string> =>
    store.releases.current(settings.get('environment')).then(
      () => 'running',
      () => 'error',
    )

  for (const url of ['/status/v1/simple', '/status/v1/simple/server', '/status/v1/simple/master']) {
    app.get(url, options, async (_, reply) => {
      const state = await readState()
      return reply.code(statusOf(state)).type('text/plain; charset=utf-8').send(state)
    })
  }

  for (const url of ['/status', '/status/v1/services']) {
    app.get(url, options, async (_, reply) => {
      const state = await readState()
      const status = {
        uptime_seconds: Math.round(process.uptime()),
        compiles_running: pool.busy,
        compiles_waiting: pool.waiting,
      }
      const common = { service_version: version, service_status_version: 1, detail_level: 'info', active_alerts: [] }
      return reply.code(statusOf(state)).send({ server: { ...common, state, status } })
    })
  }

  app.get('/metrics', options, async (_, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  )
}
