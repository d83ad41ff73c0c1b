// bunraku as a library, for testing Puppet code from JavaScript. Nothing here changes the machine.
import { thisMachine } from '../apply/machine.ts'
import { Site } from '../apply/site.ts'
import { parseReference, type Resource as CatalogResource } from '../catalog/catalog.ts'
import { isSettingName, settingNames, Settings, type SettingName } from '../code/settings/settings.ts'
import { outsideCaller } from '../compiler/compile.ts'
import { problem, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { MemoryLog } from '../diagnostics/log.ts'
import { locate, Source } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { parseStrategy } from '../hiera/strategy.ts'
import { parseManifest, parseTemplate } from '../syntax/parse.ts'
import { Sensitive } from '../values/value.ts'
import {
  BunrakuError,
  type Catalog,
  type Data,
  type Fault,
  type LookupOptions,
  type ParseOptions,
  type Resource,
  type SiteOptions,
} from './api.ts'
import { toData, toHash, toValue } from './convert.ts'

export * from './api.ts'

/** So that a test gives the same result on every machine, whatever Puppet is installed there. */
const hermetic = { environmentpath: '', basemodulepath: '', vendormoduledir: '', hiera_config: '' }

function toFault({ code, severity, message, at, help }: Diagnostic): Fault {
  const place = at && locate(at)
  return { code, severity, message, file: place?.file, line: place?.line, help }
}

function toResource({ type, title, parameters, tags, at }: CatalogResource): Resource {
  const place = at && locate(at)
  return {
    type,
    title,
    parameters: Object.fromEntries([...parameters].map(([name, value]) => [name, toData(value)])),
    sensitive: [...parameters.keys()].filter((name) => parameters.get(name) instanceof Sensitive),
    tags: [...tags],
    file: place?.file,
    line: place?.line,
  }
}

function sourceOf(file: string, text: string): Source {
  return new Source(file, text.replace(/^\uFEFF/, ''))
}

function readSettings(given: SiteOptions['settings']): Settings {
  const entries = Object.entries({ ...hermetic, ...given }).map(([name, value]): [SettingName, string] => {
    if (isSettingName(name)) return [name, String(value)]
    throw problem('bad-setting', `There is no setting ${name}`, undefined, { help: didYouMean(name, settingNames) })
  })
  return new Settings(new Map(entries), thisMachine())
}

function withSite<T>(options: SiteOptions, use: (site: Site, log: MemoryLog) => T): T {
  const { path, code, node, facts = {}, classes = {} } = options
  const log = new MemoryLog()
  let site: Site | undefined
  try {
    site = new Site({
      log,
      path,
      node,
      settings: readSettings(options.settings),
      code: code === undefined ? undefined : sourceOf('code', code),
      facts: typeof facts === 'string' ? facts : toHash(facts),
      classes: new Map(Object.entries(classes).map(([name, parameters]) => [name, toHash(parameters)])),
    })
    return use(site, log)
  } catch (thrown) {
    throw thrown instanceof Problem ? new BunrakuError(thrown.diagnostics.map(toFault)) : thrown
  } finally {
    site?.close()
  }
}

/** Checks the syntax of a manifest or an EPP template. It is sound if none of the faults is an error. */
export function parse(text: string, { file = 'code' }: ParseOptions = {}): Fault[] {
  try {
    return (file.endsWith('.epp') ? parseTemplate : parseManifest)(sourceOf(file, text)).warnings.map(toFault)
  } catch (thrown) {
    if (thrown instanceof Problem) return thrown.diagnostics.map(toFault)
    throw thrown
  }
}

/** Compiles a node's catalog, or throws a `BunrakuError`. */
export function compile(options: SiteOptions): Catalog {
  return withSite(options, (site, log) => {
    const catalog = site.compile()
    const resources = catalog.resources.map(toResource)
    return {
      classes: catalog.classes,
      resources,
      messages: log.entries.map(({ level, message }) => ({ level, message })),
      warnings: log.diagnostics.map(toFault),
      resource(type, title) {
        const wanted = parseReference(`${type}[${title}]`)
        return resources.find((each) => each.type === wanted?.type && each.title === wanted.title)
      },
    }
  })
}

/** The value that Hiera has for a key, or undefined where it has none. A fault throws a `BunrakuError`. */
export function lookup(key: string, options: LookupOptions): Data | undefined {
  return withSite(options, (site) => {
    const compiler = site.startCompile()
    if (options.compile) site.compile(compiler)
    const strategy = options.merge === undefined ? undefined : parseStrategy(toValue(options.merge))
    const found = compiler.hiera.lookup(key, outsideCaller(compiler, 'lookup'), { strategy })
    return found && toData(found.value)
  })
}
