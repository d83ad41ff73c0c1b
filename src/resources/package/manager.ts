import type { WantedPackage } from '../../catalog/types/package.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import type { RunOptions } from '../../host/process.ts'
import { runOrFail } from '../../host/tools.ts'
import { highest, isRange, satisfies, type VersionOrder } from './versions.ts'

export type Package = WantedPackage & { readonly secret: boolean }

export interface Installed {
  /** Several for gems and kernels; none where only its configuration or half of it is left. */
  readonly versions: readonly string[]
  readonly held?: boolean
}

export interface PackageManager {
  readonly programs: readonly string[]
  /** Absent where it cannot be asked for a version. */
  readonly order?: VersionOrder
  readonly purges?: boolean
  /** All that is installed, by name. */
  list(): ReadonlyMap<string, Installed>
  find(wanted: Package): Installed | undefined
  /** Tells it of a package that it will be asked about, so that it can ask about all at once. */
  expect?(wanted: Package): void
  /** The version that `latest` would move an installed package to, if there is one. */
  upgrade(wanted: Package, installed: Installed): string | undefined
  /** `goal` is `present`, `latest`, a version or a range. */
  install(wanted: Package, goal: string, installed: Installed | undefined): Promise<void>
  /** Installs packages that share their options. It gives the names of those that an earlier one brings along. */
  installTogether?(all: readonly Package[]): Promise<ReadonlySet<string>>
  /** Whether installing it may change what is on offer, so that no later package can share its call. */
  addsRepository?(wanted: Package): boolean
  remove(wanted: Package, purge: boolean, installed: Installed): Promise<void>
  hold?(wanted: Package, held: boolean): Promise<void>
}

/** The one version that a goal names or allows, or undefined where the package manager is to choose. */
export function pickVersion(goal: string, order: VersionOrder, available: () => readonly string[]): string | undefined {
  if (goal === 'present' || goal === 'latest') return undefined
  if (!isRange(goal)) return goal
  const versions = available()
  const best = highest(
    versions.filter((version) => satisfies(version, goal, order)),
    order,
  )
  if (best !== undefined) return best
  throw problem('no-such-version', `No version matches '${goal}'. On offer: ${versions.join(', ') || 'none'}`)
}

export function requiredSource({ source }: Package, provider: string): string {
  if (source !== undefined) return source
  throw problem('missing-attribute', `The provider ${provider} needs a 'source' to install from`)
}

/** Runs a package manager. Nothing of it reaches the log if an attribute is Sensitive. */
export function packageTool({ secret }: Package, command: readonly string[], options?: RunOptions): Promise<void> {
  // pip and gem must install where the queries looked, which HOME has a say in.
  const env = { HOME: process.env.HOME, ...options?.env }
  return runOrFail(command, { ...options, env, shown: secret ? command[0] : undefined, hideOutput: secret })
}
