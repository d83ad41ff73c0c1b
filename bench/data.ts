// Times the readers of data, and lookups that miss, each in a fresh process. Run `node --import tsx bench/data.ts`.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { diskFiles } from '../src/code/files.ts'
import { parseJson } from '../src/data/json.ts'
import { readAnyYaml } from '../src/data/yaml-general.ts'
import { composeYaml, parseYaml } from '../src/data/yaml.ts'
import { MemoryLog } from '../src/diagnostics/log.ts'
import { Source } from '../src/diagnostics/source.ts'
import type { Caller } from '../src/hiera/caller.ts'
import { HieraCache } from '../src/hiera/cache.ts'
import { Hiera } from '../src/hiera/hiera.ts'

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at))
const yamlText = times(8, (n) => `app::key${n}:\n  name: "item ${n}"\n  ports: [80, 443]\n  list:\n    - one\n`).join(
  '',
)
const yamlFiles = (): Source[] => times(30, (n) => new Source(`${n}.yaml`, yamlText))
const resource = (n: number): object => ({
  type: 'File',
  title: `/srv/${n}`,
  tags: ['file', 'app'],
  line: n,
  parameters: { mode: '0644', content: 'a line of text\n'.repeat(20) },
})
const catalog = (): Source => new Source('catalog.json', JSON.stringify(times(2500, resource)))

function site(root: string): Hiera {
  const paths = times(8, (n) => `"%{role}${n}.yaml"`)
  fs.mkdirSync(`${root}/data`, { recursive: true })
  fs.writeFileSync(`${root}/hiera.yaml`, `version: 5\nhierarchy: [{name: All, paths: [${paths.join(', ')}]}]`)
  for (const n of [0, 3, 7])
    fs.writeFileSync(`${root}/data/web${n}.yaml`, `lookup_options: {'^db${n}': {merge: deep}}\n${yamlText}`)
  const where = {
    globalConfig: undefined,
    environmentName: 'production',
    environmentRoot: root,
    moduleRoot: () => undefined,
  }
  return new Hiera({
    ...where,
    files: diskFiles,
    log: new MemoryLog(),
    cache: new HieraCache(),
    knockoutReach: 'all',
    strict: 'off',
  })
}

const on =
  <T>(input: T, work: (input: T) => unknown): (() => unknown) =>
  () =>
    work(input)
const caller = { variable: () => 'web' } as unknown as Caller

/** Each prepares its input, and gives the work to time. */
const jobs: Record<string, (folder: string) => () => unknown> = {
  '30 YAML files, 16 KB': () => on(yamlFiles(), (files) => files.map((file) => parseYaml(file))),
  'the same, by the library alone': () =>
    on(yamlFiles(), (files) => files.map((file) => composeYaml(file, readAnyYaml(file)))),
  'a JSON catalog of 1 MB': () => on(catalog(), parseJson),
  'the same, by JSON.parse': () => on(catalog(), ({ text }) => JSON.parse(text)),
  '5,000 lookups that miss 8 levels': (folder) =>
    on(site(folder), (hiera) => times(5000, (n) => hiera.lookup(`app::p${n}`, caller))),
}

async function compare(): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'bunraku-bench-'))
  const outfile = `${folder}/data.cjs`
  const { build } = await import('esbuild')
  const define = { 'import.meta.url': '__filename' }
  await build({
    entryPoints: [process.argv[1]!],
    outfile,
    bundle: true,
    platform: 'node',
    external: ['esbuild'],
    define,
  })
  for (const name of Object.keys(jobs)) {
    const best = Math.min(...times(9, () => Number(execFileSync(process.execPath, [outfile, name, folder]).toString())))
    console.log(`${name.padEnd(36)}${best.toFixed(1)} ms`)
  }
  fs.rmSync(folder, { recursive: true })
}

const [name, folder] = process.argv.slice(2)
if (name === undefined) void compare()
else {
  const work = jobs[name]!(folder!)
  const start = performance.now()
  work()
  console.log(performance.now() - start)
}
