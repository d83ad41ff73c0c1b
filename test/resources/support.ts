import * as fs from 'node:fs'
import * as os from 'node:os'
import { runCatalog } from '../../src/apply/run-catalog.ts'
import { capitalizeName } from '../../src/catalog/catalog.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { coreDrivers } from '../../src/resources/index.ts'
import { Hash } from '../../src/values/hash.ts'

process.umask(0o022)

/** `[type, title, attributes]`. The nth resource is on line 100 × n, and its attributes on the lines after. */
export function resourceOf([type, title, attributes = {}], index = 0) {
  const line = 100 * (index + 1)
  return {
    type: capitalizeName(type),
    title,
    kind: 'compilable_type',
    tags: [],
    exported: false,
    parameters: new Map(Object.entries(attributes)),
    at: { file: 'site.pp', line },
    places: new Map(Object.keys(attributes).map((name, n) => [name, { file: 'site.pp', line: line + n + 1 }])),
  }
}

/** A temporary folder that stands for the machine, and whose `bin` comes first on PATH. */
export function sandbox(t, family = 'Debian') {
  const root = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/bunraku-test-`))
  const { PATH } = process.env
  process.env.PATH = `${root}/bin:${PATH}`
  t.after(() => {
    process.env.PATH = PATH
    fs.rmSync(root, { recursive: true, force: true })
  })
  const at = (name) => `${root}/${name}`
  const read = (name) => fs.readFileSync(at(name), 'utf8')
  function write(name, content = '', mode = 0o644) {
    fs.mkdirSync(at(name).replace(/\/[^/]*$/, ''), { recursive: true })
    if (!name.endsWith('/')) fs.writeFileSync(at(name), content, { mode })
  }
  const drivers = (log = new MemoryLog(), more = {}) =>
    coreDrivers({
      log,
      root,
      facts: Hash.of({ os: Hash.of({ family }), networking: Hash.of({ hostname: 'web1' }) }),
      moduleFile: (module, path) => (module === 'site' ? at(`site/files/${path}`) : undefined),
      clientbucketdir: at('bucket'),
      fileserverconfig: at('fileserver.conf'),
      ...more,
    })

  return {
    root,
    at,
    read,
    write,
    drivers,
    /** A stand-in program, which notes each call and then runs a shell script in the sandbox. */
    program(name, script = '') {
      const path = name.includes('/') ? name : `bin/${name}`
      fs.rmSync(at(path), { force: true })
      write(path, `#!/bin/sh\ncd '${root}'\nprintf '%s\\n' "\${0##*/} $*" >> calls\n${script}\n`, 0o755)
    },
    /** The calls since the last time that it was asked. */
    calls(pattern = /./) {
      const lines = fs.existsSync(at('calls')) ? read('calls').split('\n') : []
      fs.rmSync(at('calls'), { force: true })
      return lines.filter((line) => pattern.test(line))
    },
    /** One line for each entry below a folder. */
    tree(folder, prefix = '') {
      return fs
        .readdirSync(at(folder))
        .sort()
        .flatMap((name) => {
          const path = `${folder}/${name}`
          const stats = fs.lstatSync(at(path))
          const mode = (stats.mode & 0o7777).toString(8)
          if (stats.isSymbolicLink()) return [`${prefix}${name} -> ${fs.readlinkSync(at(path)).replace(root, '')}`]
          if (!stats.isDirectory()) return [`${prefix}${name} ${mode} ${read(path)}`.trim()]
          return [`${prefix}${name}/ ${mode}`, ...this.tree(path, `${prefix}${name}/`)]
        })
    },
    async apply(declarations, options = {}) {
      const diffs = []
      const log = Object.assign(new MemoryLog(), { diff: (_, text) => diffs.push(text) })
      const resources = declarations.map(resourceOf)
      const catalog = { name: 'n', environment: 'e', version: 1, codeId: null, uuid: 'u', tags: [], classes: [] }
      const report = await runCatalog({ ...catalog, resources, edges: [] }, { drivers: drivers(log), log, ...options })
      const events = report.resources.flatMap(({ title, events }) => events.map((event) => ({ title, ...event })))
      const named = ({ title, property }) => `${title} ${property ?? 'refresh'}`.replaceAll(`${root}/`, '')
      return {
        diffs,
        changed: events.filter(({ status }) => status !== 'failure').map(named),
        faults: log.diagnostics.map(({ code }) => code),
        places: log.diagnostics.map(({ code, at }) => `${code}@${at?.line}`),
        said: log.entries.map(({ message }) => message),
        everything: JSON.stringify([log, report, diffs]),
      }
    },
  }
}
