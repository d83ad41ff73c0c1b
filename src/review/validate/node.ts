// Compiles a node's catalog, and checks it as its agent would before a run. Nothing changes.
import { siteDrivers } from '../../apply/drivers.ts'
import { Site, type SiteOptions } from '../../apply/site.ts'
import type { Catalog } from '../../catalog/catalog.ts'
import type { Compiler } from '../../compiler/compiler.ts'
import { startTrace } from '../../compiler/trace/index.ts'
import type { Trace } from '../../compiler/trace/trace.ts'
import { planRun } from '../../converge/plan.ts'
import { Problem, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { MemoryLog, type Log } from '../../diagnostics/log.ts'
import type { DriverLookup } from '../../resources/contract.ts'
import { offline } from '../fleet/compile.ts'
import { blame, mayComeFromData } from './blame.ts'
import { slipsIn } from './slips.ts'
import { Usage } from './usage.ts'

/** One node with its code, however they were put together. */
export interface Subject {
  start(log: Log): Compiler
  compile(compiler: Compiler): Catalog
  /** What modules' types say to `log` is about this machine, such as that it lacks their programs. */
  drivers(log: Log): DriverLookup
}

export interface NodeCheck {
  /** Undefined where it did not compile. */
  readonly resources: number | undefined
  readonly faults: readonly Diagnostic[]
}

/** The same compile again, traced. Only a node with a fault pays for that. */
function traceOf(subject: Subject): Trace {
  const compiler = subject.start(new MemoryLog())
  const trace = startTrace(compiler)
  try {
    subject.compile(compiler)
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
  }
  return trace
}

/** `tell` gets what the code logs, and `usage` what it reads. */
export async function checkNode(subject: Subject, tell: Log['say'], usage: Usage): Promise<NodeCheck> {
  const faults: Diagnostic[] = []
  const report = (fault: Diagnostic): void => void faults.push(fault)
  let compiler: Compiler | undefined
  let resources: number | undefined
  // What code logs becomes part of a result that is often posted.
  const hide = (text: string): string => compiler?.hiera.session.secrets.mask(text) ?? text
  const say: Log['say'] = (level, message, source) => tell(level, hide(message), source && hide(source))
  try {
    compiler = subject.start({ say, report })
    usage.watch(compiler)
    const catalog = subject.compile(compiler)
    usage.addCompiled(compiler)
    resources = catalog.resources.length
    const drivers = subject.drivers({ say: (_level, ...said) => say('debug', ...said), report })
    const plan = await planRun(catalog, { drivers, preprocessDeferred: false })
    const { secrets } = compiler.hiera.session
    for (const fault of [...plan.faults, ...slipsIn(catalog, compiler)]) report(secrets.maskDiagnostic(fault))
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    thrown.diagnostics.forEach(report)
  }
  if (!compiler || !faults.some(mayComeFromData)) return { resources, faults }
  return { resources, faults: blame(faults, compiler, traceOf(subject)) }
}

export interface NodeVerdict extends NodeCheck {
  readonly node: string
  readonly environment: string
  readonly usage: Usage
}

/** For one node that is named on the command line. It may be this machine, and its classifier chooses the environment. */
export async function validateNode(options: SiteOptions): Promise<NodeVerdict> {
  const early: Diagnostic[] = []
  let current: Log = { say: (...said) => options.log.say(...said), report: (fault) => early.push(fault) }
  const log: Log = { say: (...said) => current.say(...said), report: (fault) => current.report(fault) }
  const site = new Site({ ...options, log })
  const subject: Subject = {
    start: (into) => ((current = into), site.startCompile()),
    compile: (compiler) => site.compile(compiler, 'validate'),
    drivers: (into) => ((current = into), offline(siteDrivers(site))),
  }
  try {
    const usage = new Usage()
    const { resources, faults } = await checkNode(subject, (...said) => options.log.say(...said), usage)
    return { node: site.node.name, environment: site.environment.name, resources, faults: [...early, ...faults], usage }
  } finally {
    site.close()
  }
}
