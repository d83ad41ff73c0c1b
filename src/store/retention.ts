import type { Settings } from '../code/settings/settings.ts'
import type { Retention } from './prune.ts'

export function retentionOf(settings: Settings): Retention {
  return { reportSeconds: settings.get('report_ttl'), earlierReleases: settings.get('keep_releases') }
}
