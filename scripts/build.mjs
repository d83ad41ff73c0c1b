// Builds dist/: the command, the library with its types, the Ruby shim, and the licences of what is bundled.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { createRequire } from 'node:module'
import * as path from 'node:path'
import * as v8 from 'node:v8'
import * as vm from 'node:vm'
import { build } from 'esbuild'
import { buildConsole } from './lib/build-console.mjs'
import { onFirstUse } from './lib/on-first-use.mjs'

process.chdir(path.join(import.meta.dirname, '..'))

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'))
// Only what has native code is installed beside the bundles.
const { dependencies } = readJson('package.json')
const quickCommands = readJson('src/cli/quick-commands.json')

const constants = { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' }

const bundle = (outfile, options) =>
  build({
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    define: constants,
    external: Object.keys(dependencies),
    legalComments: 'none',
    logLevel: 'warning',
    ...options,
  })

/** Two things that esbuild leaves, and that each cost milliseconds at start-up. */
function trim(file) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  const text = fs
    .readFileSync(file, 'utf8')
    // The launcher reads the bundle as Latin-1, the fastest way, so even regular expressions must be plain ASCII.
    .replace(/[^\0-\x7f]/g, escape)
    // Each `import * as` of these would copy all their exports.
    .replace(/(?<!import_\w+\s*=\s*)__toESM\(\s*(require\(\s*"node:(?:fs|os|path)"\s*\))\s*,\s*1\s*\)/g, '$1')
  fs.writeFileSync(file, text)
}

/** V8 compiles a function when it is first called. With `everyFunction`, none is left for a run to compile. */
function writeBytecode(name, everyFunction) {
  if (everyFunction) v8.setFlagsFromString('--no-lazy')
  const script = new vm.Script(fs.readFileSync(`dist/${name}.js`, 'latin1'))
  v8.setFlagsFromString('--lazy')
  fs.writeFileSync(`dist/${name}.bytecode`, script.createCachedData())
}

/** A lookup calls so little of its bundle that reading the bytecode of the rest would take longer than its work. */
function trainLookup() {
  const site = 'scripts/training'
  const places = ['confdir', 'codedir', 'vardir', 'environmentpath', 'basemodulepath'].flatMap((name) => [
    `--${name}`,
    path.resolve(site),
  ])
  const lookup = ['lookup', 'clock::servers', '--node', 'a.example', '--facts', `${site}/facts.json`, ...places]
  execFileSync(process.execPath, ['scripts/train.mjs', 'dist/lookup.js', ...lookup], { stdio: 'pipe' })
}

/** Leaves out the code of every other command, and of every other worker. */
const only = (commands) => ({
  name: 'only',
  setup({ onResolve }) {
    onResolve({ filter: /\.ts$/ }, ({ path: file, importer, kind }) => {
      if (kind !== 'dynamic-import') return undefined
      const isOtherCommand = importer.endsWith('cli/commands.ts') && !commands.includes(path.basename(file, '.ts'))
      const isOtherWorker = importer.endsWith('cli/main.ts') && !commands.includes('--compile-worker')
      return isOtherCommand || isOtherWorker ? { external: true } : undefined
    })
  },
})

/** esbuild wraps each module that is imported on need in a function, which a bundle's own command can do without. */
const importedAtOnce = (command) => ({
  name: 'imported-at-once',
  setup({ onLoad }) {
    onLoad({ filter: /cli\/commands\.ts$/ }, ({ path: file }) => {
      const rest = fs.readFileSync(file, 'utf8').replace(`(await import('./${command}.ts'))`, 'atOnce')
      return { contents: `import * as atOnce from './${command}.ts'\n${rest}`, loader: 'ts' }
    })
  },
})

/** Libraries that few runs need. The launcher loads each when it is first required. */
const parts = ['diff', 'ipaddr.js', 'oniguruma-to-es', 'tinyglobby', 'yaml']

const withoutParts = {
  name: 'without-parts',
  setup({ onResolve }) {
    onResolve({ filter: /^[\w.-]+$/ }, ({ path: name }) =>
      parts.includes(name) ? { path: `parts/${name}`, external: true } : undefined,
    )
  },
}

async function bundleForLauncher(name, options) {
  const { metafile } = await bundle(`dist/${name}.js`, {
    banner: { js: '(function (require, __filename, __dirname, module) {"use strict";' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    ...options,
  })
  trim(`dist/${name}.js`)
  return metafile
}

const entryPoints = ['src/cli/main.ts']

const inject = ['scripts/lib/quick-clock.mjs']

/** Starts every module of a bundle, as no one run does, to find two that need each other in order to start. */
async function checkStarts({ inputs }, plugins) {
  const modules = Object.keys(inputs).filter((file) => file.endsWith('.ts') && !entryPoints.includes(file))
  const stdin = { contents: modules.map((file) => `require('./${file}')`).join('\n'), resolveDir: '.' }
  const { outputFiles } = await bundle('dist/every-module.js', { stdin, plugins, write: false })
  execFileSync(process.execPath, ['--input-type=commonjs'], { input: outputFiles[0].contents })
}

async function bundleLookup(commands) {
  const plugins = [only(commands), onFirstUse(constants), withoutParts]
  const metafile = await bundleForLauncher('lookup', {
    entryPoints: entryPoints.map((file) => `./${file}`),
    plugins,
    inject,
    minifyIdentifiers: true,
  })
  await checkStarts(metafile, plugins)
  trainLookup()
}

async function bundleQuickCommands([name, commands]) {
  if (name === 'lookup') return bundleLookup(commands)
  // A worker may outlive an upgrade, so it holds all of its code from the start.
  const options =
    name === 'workers'
      ? { plugins: [only(commands)] }
      : { plugins: [only(commands), importedAtOnce(name), withoutParts], inject }
  await bundleForLauncher(name, { entryPoints, ...options })
  return writeBytecode(name, true)
}

async function bundlePart(name) {
  await bundleForLauncher(`parts/${name}`, {
    stdin: { contents: `module.exports = require('${name}')`, resolveDir: '.' },
  })
  writeBytecode(`parts/${name}`, true)
}

function writeTypes() {
  const tsc = path.join(path.dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc')
  const flags = ['--ignoreConfig', '--noResolve', '--noCheck', '--declaration', '--emitDeclarationOnly']
  execFileSync(
    process.execPath,
    [tsc, ...flags, '--outDir', 'dist/types', 'src/library/index.ts', 'src/library/api.ts'],
    { stdio: 'inherit' },
  )
}

function writeLicences({ inputs }) {
  const folders = new Set(
    Object.keys(inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  )
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = readJson(`${folder}/package.json`)
    const file = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
    return `${name} ${version}\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8').trim() : license}\n`
  })
  fs.writeFileSync('dist/BUNDLED-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`))
}

fs.rmSync('dist', { recursive: true, force: true })
const [metafile, consoleMetafile] = await Promise.all([
  bundleForLauncher('full', { entryPoints }),
  buildConsole(),
  ...Object.entries(quickCommands).map(bundleQuickCommands),
  ...parts.map(bundlePart),
  bundle('dist/bunraku.cjs', { entryPoints: ['src/cli/launcher.cts'], banner: { js: '#!/usr/bin/env node' } }),
  bundle('dist/library.cjs', { entryPoints: ['src/library/index.ts'] }),
])
writeBytecode('full', false)
writeTypes()
writeLicences({ inputs: { ...metafile.inputs, ...consoleMetafile.inputs } })
fs.cpSync('src/ruby/shim', 'dist/shim', { recursive: true })
fs.chmodSync('dist/bunraku.cjs', 0o755)
