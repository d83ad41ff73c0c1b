// How a node's latest catalog is compiled once more.
import { problem } from '../../diagnostics/diagnostic.ts'
import type { CatalogHead } from '../../store/catalogs/catalogs.ts'
import { sha256Of } from '../../values/sha256.ts'
import { inventoryFor, inventoryRelease } from '../intent.ts'
import type { Services } from '../services.ts'
import { storedFacts } from '../stored-facts.ts'
import type { Subject } from './explainer.ts'

export async function subjectOf(services: Services, certname: string, catalog: CatalogHead): Promise<Subject> {
  const { store, releases, classifier } = services
  const { uuid, environment, release: id, extensions } = catalog
  const facts = await storedFacts(store, certname)
  return {
    key: `${certname} ${uuid} ${sha256Of(facts)}`,
    async job() {
      const served = await releases.pinned(environment, id)
      if (!served) throw problem('not-traced', `The store no longer has the release of the catalog of ${certname}`)
      const { layout, folder, configVersion } = served.release
      return {
        release: { id, environment, layout, folder, configVersion },
        inventory: inventoryFor(await inventoryRelease(services), served.release),
        certname,
        extensions,
        facts,
        classification: (await classifier.classify(certname))?.text,
        forPuppet: false,
        isStatic: true,
      }
    },
  }
}
