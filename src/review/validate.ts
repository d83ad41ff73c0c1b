// The checks of `validate`. They change nothing.
import { siteDrivers } from '../apply/drivers.ts'
import { Site, type SiteOptions } from '../apply/site.ts'
import { coreTypeNaming } from '../catalog/types/index.ts'
import { layOut } from '../code/site-layout.ts'
import { planRun } from '../converge/plan.ts'
import { inspect, type Inspection } from '../deploy/inspect.ts'
import { error, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { formatPlace } from '../diagnostics/source.ts'
import type { DriverLookup } from '../resources/contract.ts'

export interface NodeVerdict {
  readonly node: string
  readonly environment: string
  /** Undefined where it did not compile. */
  readonly resources: number | undefined
  readonly faults: readonly Diagnostic[]
}

/** Parses all code and data of one environment, as a deploy would. */
export async function validateCode(
  { settings, path }: Pick<SiteOptions, 'settings' | 'path'>,
  environment: string,
): Promise<Pick<Inspection, 'faults' | 'files'>> {
  const { gathered, faults, files } = await inspect({
    settings,
    layOut: (_files, log) => layOut(settings, environment, path, log),
  })
  if (!gathered || gathered.layout.root !== undefined || path !== undefined) return { faults, files }
  // To pass because there is nothing to check would hide a wrong path in CI.
  const message = `There is no environment '${environment}' in ${settings.text('environmentpath')}`
  const help = "Give a control repo's folder, or set --environmentpath."
  return { faults: [...faults, error('unknown-environment', message, undefined, { help })], files }
}

/** What core types generate, as `tidy` does, follows from this machine and says nothing of the node. */
function offline(drivers: DriverLookup): DriverLookup {
  return (type) => {
    const driver = drivers(type)
    if (!driver || !coreTypeNaming(type)) return driver
    return {
      naming: driver.naming,
      prepare: (...given) =>
        driver.prepare(...given).map((managed) => managed && Object.assign(managed, { generate: undefined })),
    }
  }
}

/** Compiles a node's catalog, and checks it as its agent would before a run. */
export async function validateNode(options: SiteOptions): Promise<NodeVerdict> {
  const faults: Diagnostic[] = []
  let resources: number | undefined
  const log: Log = {
    // After the compile, what modules' types say is about this machine, such as that it lacks their programs.
    say: (level, ...said) => options.log.say(resources === undefined ? level : 'debug', ...said),
    report: (fault) => faults.push(fault),
  }
  const site = new Site({ ...options, log })
  try {
    const compiler = site.startCompile()
    const catalog = site.compile(compiler, 'validate')
    resources = catalog.resources.length
    const { secrets } = compiler.hiera.session
    const plan = await planRun(catalog, { drivers: offline(siteDrivers(site)), preprocessDeferred: false })
    faults.push(...plan.faults.map((fault) => secrets.maskDiagnostic(fault)))
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    faults.push(...thrown.diagnostics)
  } finally {
    site.close()
  }
  return { node: site.node.name, environment: site.environment.name, resources, faults }
}

/** A fault that several checks found stands once, as it was first given. */
export function distinct(faults: readonly Diagnostic[]): Diagnostic[] {
  const byKey = new Map<string, Diagnostic>()
  for (const fault of faults) {
    const key = `${fault.code}\0${fault.at ? formatPlace(fault.at) : ''}\0${fault.message}`
    if (!byKey.has(key)) byKey.set(key, fault)
  }
  return [...byKey.values()]
}
