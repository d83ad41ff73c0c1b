/** The attributes that every resource takes, whatever its type, each with its line of reference text. */
export const metaparameterDocs: Readonly<Record<string, string>> = {
  alias: 'Other names by which relationships may refer to the resource.',
  apply_if: 'A boolean, probed or not. When false, the resource is left alone and its dependents still run.',
  audit: 'Accepted so that older code compiles. It has no effect.',
  before: 'Resources that run after this one.',
  loglevel: 'The level at which its changes are reported.',
  noop: 'True only reports what would change; false changes it even under `--noop`.',
  notify: 'Resources that run after this one, and are refreshed when it changes.',
  on_error: '`continue` skips only the dependents of a failure; `abort` skips the rest of its container too.',
  on_unresolved: 'Whether a resource that holds an unresolved value is skipped (`skip`) or fails (`fail`).',
  rank: 'Of the resources whose dependencies are done, the one with the lowest rank goes next.',
  require: 'Resources that run before this one.',
  schedule: 'The name of the schedule that limits when it runs.',
  stage: 'For a class, the stage in which it runs.',
  subscribe: 'Resources that run before this one, and refresh it when they change.',
  tag: 'More tags, for collectors and `--tags`.',
}

export const metaparameterNames: ReadonlySet<string> = new Set(Object.keys(metaparameterDocs))
