// Parses every file that a compile could load. `deploy` and `validate` both rest on this.
import * as path from 'node:path'
import { readSource } from '../code/files.ts'
import type { Settings } from '../code/settings/settings.ts'
import { ownKnockoutReach } from '../code/site-layout.ts'
import { duplicateKeyFaults, unquoted } from '../data/data-file.ts'
import { error, Problem, warning, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { locate, type Source } from '../diagnostics/source.ts'
import { HieraCache, type DataFormat } from '../hiera/cache.ts'
import { breathe } from '../host/breathe.ts'
import { locateRuby } from '../ruby/locate.ts'
import { parseManifest, parseTemplate } from '../syntax/parse.ts'
import { Hash } from '../values/hash.ts'
import { kindOf, withArticle } from '../values/value.ts'
import { checkInventory } from './check-inventory.ts'
import { checkErb } from './erb.ts'
import type { Gathered } from './gather.ts'
import { Changed, type Snapshot } from './snapshot.ts'

type Language = 'puppet' | 'epp' | 'erb' | DataFormat

export interface Checked {
  readonly faults: readonly Diagnostic[]
  readonly files: number
  /** Names each content that had no fault at all. Given to a later check, they spare it the parsing. */
  readonly passed: readonly string[]
}

/** Specs, examples, plans and tasks are not here, nor is a file whose name no class could have. */
function loadableFiles({ snapshot, layout, modules, data }: Gathered): Map<string, Language> {
  const found = new Map<string, Language>()
  const add = (folder: string, name: RegExp, language: Language): void => {
    for (const file of snapshot.filesIn(folder)) if (name.test(file.slice(folder.length))) found.set(file, language)
  }
  const { root, manifest } = layout
  const named = /^(?:\/\w+)+\.pp$/
  if (manifest) add(manifest, /^$|^(?:\/[^./][^/]*)+\.pp$/, 'puppet')
  if (root) for (const folder of ['functions', 'types']) add(`${root}/${folder}`, named, 'puppet')
  for (const module of modules) {
    for (const folder of ['manifests', 'functions', 'types']) add(`${module.root}/${folder}`, named, 'puppet')
    add(`${module.root}/templates`, /\/[^./][^/]*\.epp$/, 'epp')
    add(`${module.root}/templates`, /\/[^./][^/]*\.erb$/, 'erb')
  }
  for (const { base, has, format } of data) {
    for (const file of format ? snapshot.filesIn(base).filter(has) : []) found.set(file, format!)
  }
  return found
}

function dataFaults(snapshot: Snapshot, file: string, format: DataFormat, isStrict: boolean): Diagnostic[] {
  const data = new HieraCache().dataFile(snapshot, file, format)!
  const faults = duplicateKeyFaults(data, 'error')
  const { value, outline } = data
  if (value instanceof Hash || (format === 'yaml' && (value === null || value === false))) return faults
  const message = `This file holds ${withArticle(kindOf(value))}, not a mapping of keys to values`
  return [...faults, (format === 'json' || isStrict ? error : warning)('hiera-bad-data', message, unquoted(outline))]
}

function codeFaults(source: Source, language: Language): Diagnostic[] {
  // The parser's other warnings are for compiles that use the file.
  const { warnings } = (language === 'epp' ? parseTemplate : parseManifest)(source)
  return warnings.filter(({ code }) => code === 'duplicate-hash-key')
}

function faultsOf(file: string, check: () => readonly Diagnostic[]): readonly Diagnostic[] {
  try {
    return check()
  } catch (thrown) {
    if (!(thrown instanceof Problem) || thrown instanceof Changed) throw thrown
    return thrown.placeAt({ file }).diagnostics
  }
}

function layoutFaults({ snapshot, layout }: Gathered): readonly Diagnostic[] {
  const named = layout.overrides.get('manifest')
  const missing = named?.value && !snapshot.kind(layout.manifest!)
  return [
    ...(missing ? [error('missing-manifest', `The site manifest ${layout.manifest} does not exist`, named.at)] : []),
    ...faultsOf(`${layout.root}/environment.conf`, () => (ownKnockoutReach(layout), [])),
  ]
}

export async function check(
  gathered: Gathered,
  settings: Settings,
  passedBefore: ReadonlySet<string> = new Set(),
): Promise<Checked> {
  const { snapshot } = gathered
  const ruby = locateRuby(settings.get('ruby') || undefined)
  const files = [...loadableFiles(gathered)].filter(([, language]) => ruby || language !== 'erb')
  const nameOf = (file: string, language: Language): string => `${language}:${snapshot.items.get(file)!.hash}`
  const fresh = files.filter(([file, language]) => !passedBefore.has(nameOf(file, language)))

  const faults = [...layoutFaults(gathered)]
  const templates: Source[] = []
  for (const [file] of fresh.filter(([, language]) => language === 'erb')) {
    faults.push(...faultsOf(file, () => (templates.push(readSource(snapshot, file)!), [])))
  }
  const isStrict = settings.get('strict') === 'error'
  const parseOthers = async (): Promise<void> => {
    for (const [file, language] of fresh.filter(([, each]) => each !== 'erb')) {
      const parse = (): Diagnostic[] =>
        language === 'yaml' || language === 'json'
          ? dataFaults(snapshot, file, language, isStrict)
          : codeFaults(readSource(snapshot, file)!, language).map((fault) => ({
              ...fault,
              severity: isStrict ? 'error' : 'warning',
            }))
      faults.push(...faultsOf(file, parse))
      await breathe()
    }
  }
  // Ruby works on another core meanwhile.
  const [inTemplates] = await Promise.all([ruby ? checkErb(ruby, templates) : [], parseOthers()])
  faults.push(...inTemplates)

  const faulty = new Set(faults.map(({ at }) => at && path.resolve(locate(at).file)))
  const passed = files.filter(([file]) => !faulty.has(file)).map(([file, language]) => nameOf(file, language))
  const inventory = await checkInventory(gathered, passedBefore)
  return {
    faults: [...faults, ...inventory.faults],
    passed: [...passed, ...inventory.passed],
    files: files.length + inventory.files,
  }
}
