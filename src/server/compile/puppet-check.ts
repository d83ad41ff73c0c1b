// Puppet's agent does not fall back to its cached catalog after a bad one, and even caches a cycle. So the server
// refuses it what it would choke on. Values are left to the agent, whose providers may know more of them than ours.
import { referenceTo, type Catalog, type Resource } from '../../catalog/catalog.ts'
import { holdsProbed } from '../../catalog/probed.ts'
import type { Compiler } from '../../compiler/compiler.ts'
import { validateCatalog } from '../../converge/plan.ts'
import { unknownAttributes } from '../../converge/prepare.ts'
import { error, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import type { DriverLookup } from '../../resources/contract.ts'
import { coreDrivers } from '../../resources/index.ts'

function beyondPuppet({ type, evaluation, applyIf, parameters }: Resource): string | undefined {
  if (evaluation) return 'evaluation(), rank, on_error or on_unresolved'
  if (applyIf !== undefined) return 'apply_if'
  for (const value of parameters.values()) if (holdsProbed(value)) return 'a probe'
  return type === 'Probe' ? 'a probe' : undefined
}

function ownFeatures({ resources, evaluation }: Catalog): Diagnostic[] {
  const refuse = (who: string, what: string, at?: Resource['at']): Diagnostic =>
    error('needs-bunraku-agent', `${who} uses ${what}, which Puppet's agent cannot honour`, at, {
      help: "Run bunraku's agent on this node.",
    })
  const faults = resources.flatMap((resource) => {
    const what = beyondPuppet(resource)
    return what ? refuse(referenceTo(resource), what, resource.at) : []
  })
  return evaluation ? [refuse('The site manifest', 'evaluation()'), ...faults] : faults
}

/** Drivers that check names alone. The core types still give their automatic relationships, which can close a cycle. */
function nameCheckers({ definitions, log, node }: Compiler): DriverLookup {
  const core = coreDrivers({ log, facts: node.facts, moduleFile: () => undefined, clientbucketdir: '' })
  return (type) => {
    const naming = definitions.resourceKind(type)?.naming
    return (
      naming && {
        naming,
        prepare(resources, catalog, report) {
          for (const resource of resources) unknownAttributes(resource, naming).forEach(report)
          return core(type)?.prepare(resources, catalog, () => {}) ?? []
        },
      }
    )
  }
}

export function faultsForPuppet(catalog: Catalog, compiler: Compiler): Diagnostic[] {
  const refused = ownFeatures(catalog)
  if (refused.length > 0) return refused
  const faults = validateCatalog(catalog, nameCheckers(compiler))
  return faults.filter(({ code }) => code === 'unknown-attribute' || code === 'dependency-cycle')
}
