import type { Settings } from '../code/settings/settings.ts'

export interface Retention {
  /** How long reports are kept. A node's last run outlives its report. */
  readonly reportSeconds: number
  /** How many releases before its current one each environment keeps, to roll back to. */
  readonly earlierReleases: number
  /** How long a node may be silent and stay in the converged view. By default, for ever. */
  readonly nodeSeconds?: number
  /** How long backups are kept in the filebucket. By default, for ever. */
  readonly backupSeconds?: number
}

export function retentionOf(settings: Settings): Retention {
  return {
    reportSeconds: settings.get('report_ttl'),
    earlierReleases: settings.get('keep_releases'),
    nodeSeconds: settings.get('node_ttl'),
    backupSeconds: settings.get('bucket_ttl'),
  }
}
