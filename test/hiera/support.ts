import { MemoryLog } from '../../src/diagnostics/log.ts'
import { HieraCache } from '../../src/hiera/cache.ts'
import { Hiera } from '../../src/hiera/hiera.ts'
import { parseStrategy } from '../../src/hiera/strategy.ts'
import { parseYaml } from '../../src/data/yaml.ts'
import { construct } from '../../src/values/construct.ts'
import { inspect } from '../../src/values/print.ts'
import { coreType } from '../../src/values/types/registry.ts'
import { source } from '../data/support.ts'

export { faultOf } from '../data/support.ts'

export const yaml = (text) => parseYaml(source(text)).value

export function memoryFiles(texts) {
  const paths = Object.keys(texts).map((name) => `/${name}`)
  const below = (folder) => paths.filter((path) => path.startsWith(folder.replace(/\/?$/, '/')))
  return {
    kind: (path) => (paths.includes(path) ? 'file' : below(path).length > 0 ? 'directory' : undefined),
    bytes: (path) => (paths.includes(path) ? Buffer.from(texts[path.slice(1)]) : undefined),
    list: (folder) => [...new Set(below(folder).map((path) => path.slice(folder.length).match(/[^/]+/)[0]))].sort(),
  }
}

export const hierarchy = (...levels) =>
  `version: 5\nhierarchy:\n${levels.map((level, index) => `  - {name: L${index + 1}, ${level}}\n`).join('')}`

/** An environment at `/`, by default with the levels 1.yaml to 3.yaml. Its global layer is in `/global`. */
export function site(texts, { variables = '{}', functions = {}, ...options } = {}) {
  const files = memoryFiles({ 'hiera.yaml': hierarchy('path: 1.yaml', 'path: 2.yaml', 'path: 3.yaml'), ...texts })
  const log = new MemoryLog()
  const scope = yaml(variables)
  const hiera = new Hiera({
    files,
    log,
    cache: new HieraCache(),
    globalConfig: '/global/hiera.yaml',
    environmentName: 'production',
    environmentRoot: '/',
    moduleRoot: (name) => files.kind(`/modules/${name}`) && `/modules/${name}`,
    knockoutReach: 'all',
    strict: 'warning',
    ...options,
  })
  const caller = {
    variable: (name) => scope.get(name.replace(/^::/, '')),
    callFunction: (name, args) => (name === 'new' ? construct(args[0], args.slice(1)) : functions[name](...args)),
    parseType: coreType,
  }
  const show = (key, merge, more) => {
    const found = hiera.lookup(key, caller, { strategy: merge && parseStrategy(yaml(merge)), ...more })
    return found ? inspect(found.value) : 'not found'
  }
  return { hiera, caller, scope, log, show }
}

/** A site whose levels, from the highest, give these values to the key `k`. */
export const levels = (values, options) =>
  site(Object.fromEntries(values.map((value, index) => [`data/${index + 1}.yaml`, `k: ${value}`])), options)
