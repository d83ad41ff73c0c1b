import type { FastifyInstance, FastifyRequest } from 'fastify'
import { deploy } from '../../deploy/deploy.ts'
import { Problem } from '../../diagnostics/diagnostic.ts'
import { anyNode, checkConfirmed, signedClient } from '../client.ts'
import { forbidden, serverError } from '../refusal.ts'
import { environmentIn, queryOf } from '../requests.ts'
import type { Services } from '../services.ts'

export function environmentRoutes(app: FastifyInstance, services: Services): void {
  const { store, settings, log } = services

  async function administrator(request: FastifyRequest): Promise<void> {
    const { certname, extensions } = signedClient(request)
    const isNamed = certname === services.certname || settings.get('admin_certnames').includes(certname)
    if (!isNamed && extensions['pp_cli_auth'] !== 'true') throw forbidden(`${certname} is not in admin_certnames`)
    await checkConfirmed(signedClient(request), store.certificates)
  }

  app.get('/puppet/v3/environments', { onRequest: anyNode }, async () => {
    const environments = []
    for (const [name, id] of await store.releases.allCurrent()) {
      const { manifest, modulePath = [] } = (await store.releases.layoutOf(id)) ?? {}
      const shown = {
        manifest: manifest === undefined ? null : `/${manifest}`,
        modulepath: modulePath.map((folder) => `/${folder}`),
        environment_timeout: 'unlimited',
        config_version: '',
      }
      environments.push([name, { settings: shown, code_id: id }])
    }
    const searched = settings.get('environmentpath').map((folder) => `file://${folder}`)
    return { search_paths: searched, environments: Object.fromEntries(environments) }
  })

  // Deploy scripts make this call once they have written new code.
  app.delete('/puppet-admin-api/v1/environment-cache', { onRequest: administrator }, async (request, reply) => {
    const query = queryOf(request)
    const environments = query.has('environment') ? [environmentIn(query)] : undefined
    const outcome = await deploy({ store, settings, log, environments })
    const faults = outcome.environments.flatMap((each) => each.faults).filter(({ severity }) => severity === 'error')
    if (!outcome.ok) throw serverError(new Problem(faults))
    return reply.code(204).send()
  })
}
