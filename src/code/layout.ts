// Where an environment keeps its code: the settings and its environment.conf, put together.
import * as path from 'node:path'
import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { readSource, type Files } from './files.ts'
import { parseIni, type IniSetting } from './ini.ts'

export interface Layout {
  readonly name: string
  /** Undefined for a `production` that has no folder, which is how a lone manifest is applied. */
  readonly root: string | undefined
  readonly modulePath: readonly string[]
  /** The site manifest: a file, or a folder of them. */
  readonly manifest: string | undefined
  /** The command that names the code's version. */
  readonly configVersion: string | undefined
  /** What its environment.conf says of settings that others act on, such as `knockout_reach`. */
  readonly overrides: ReadonlyMap<string, IniSetting>
}

export interface LayoutSettings {
  readonly name: string
  /** The environment's folder, where it is named and need not be searched for. */
  readonly root?: string | undefined
  readonly environmentPath: readonly string[]
  readonly baseModulePath: readonly string[]
  readonly vendorModulePath: readonly string[]
  readonly defaultManifest: string
  /** From the command line, where it outweighs environment.conf. */
  readonly modulePath?: readonly string[] | undefined
  /** The text of a setting that a value names as `$setting`. */
  setting(name: string): string | undefined
}

const honoured = ['modulepath', 'manifest', 'config_version', 'knockout_reach']
/** These ask for what we always do. */
const alwaysSo = ['environment_timeout=0', 'rich_data=true']

function readEnvironmentConf(files: Files, root: string, settings: LayoutSettings, log: Log): Map<string, IniSetting> {
  const source = readSource(files, path.join(root, 'environment.conf'))
  const read = new Map<string, IniSetting>()
  for (const setting of source ? parseIni(source) : []) {
    const { name, section, at } = setting
    if (section === 'main' && honoured.includes(name)) {
      // A control repo that is applied from a checkout is not below the environmentpath.
      const rooted = setting.value.replace(/\$environmentpath\/\$environment\b/g, () => root)
      const value = rooted.replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare?: string, braced?: string) => {
        const used = (bare ?? braced)!
        const text = used === 'environment' ? settings.name : settings.setting(used)
        if (text === undefined) throw problem('bad-setting', `${name} uses ${written}, which is not a setting`, at)
        return text
      })
      read.set(name, { ...setting, value })
    } else if (!alwaysSo.includes(`${name}=${setting.value}`)) {
      const help = section === 'main' ? didYouMean(name, honoured) : 'environment.conf has no sections.'
      log.report(warning('ignored-setting', `The setting ${name} is ignored`, at, { help }))
    }
  }
  return read
}

function findRoot(files: Files, { name, environmentPath }: LayoutSettings): string | undefined {
  if (!/^\w+$/.test(name)) {
    throw problem('bad-environment', `'${name}' cannot name an environment: use letters, digits and underscores`)
  }
  const root = environmentPath.map((folder) => path.join(folder, name)).find((at) => files.kind(at) === 'directory')
  if (root !== undefined || name === 'production') return root
  const others = environmentPath.flatMap((folder) => files.list(folder))
  const help = didYouMean(name, others) ?? 'Set --environmentpath to the folder that holds it.'
  throw problem('unknown-environment', `There is no environment '${name}' in ${environmentPath.join(':')}`, undefined, {
    help,
  })
}

function expandGlob(files: Files, folder: string): readonly string[] {
  const parts = folder.split('/')
  const fixed = parts.findIndex((part) => /[*?[{]/.test(part))
  if (fixed < 0) return [folder]
  const found = files.glob(parts.slice(0, fixed).join('/') || '/', parts.slice(fixed).join('/'), 'directory')
  return found.map((each) => path.resolve(each)).sort()
}

export function readLayout(files: Files, settings: LayoutSettings, log: Log): Layout {
  const root = settings.root ?? findRoot(files, settings)
  const conf = root === undefined ? new Map<string, IniSetting>() : readEnvironmentConf(files, root, settings, log)
  const inRoot = (relative: string): string => path.resolve(root ?? '.', relative)
  const written = conf.get('modulepath')?.value.split(':').filter(Boolean)
  const modulePath = settings.modulePath ??
    written?.map(inRoot) ?? [...(root ? [inRoot('modules')] : []), ...settings.baseModulePath]
  const manifest = conf.get('manifest')?.value || settings.defaultManifest
  const configVersion = conf.get('config_version')?.value || undefined
  return {
    name: settings.name,
    root,
    modulePath: [...modulePath.flatMap((folder) => expandGlob(files, folder)), ...settings.vendorModulePath],
    manifest: root !== undefined || path.isAbsolute(manifest) ? inRoot(manifest) : undefined,
    configVersion: configVersion && (/^["'/]/.test(configVersion) ? configVersion : `${root}/${configVersion}`),
    overrides: conf,
  }
}
