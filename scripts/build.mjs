// Builds dist/: the command, the library with its types, the Ruby shim, and the licences of what is bundled.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { createRequire } from 'node:module'
import * as path from 'node:path'
import * as v8 from 'node:v8'
import * as vm from 'node:vm'
import { build } from 'esbuild'

process.chdir(path.join(import.meta.dirname, '..'))

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'))
// Only what has native code is installed beside the bundles.
const { dependencies } = readJson('package.json')
const quickCommands = readJson('src/cli/quick-commands.json')

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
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

const onlyQuickCommands = {
  name: 'only-quick-commands',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/\w+\.ts$/ }, ({ path: file, importer, kind }) => {
      const isCommand = kind === 'dynamic-import' && importer.endsWith('cli/commands.ts')
      return isCommand && !quickCommands.includes(path.basename(file, '.ts')) ? { external: true } : undefined
    })
  },
}

async function bundleCommand(name, plugins) {
  const { metafile } = await bundle('src/cli/main.ts', `dist/${name}.js`, {
    banner: { js: '(function (require, __filename, __dirname) {"use strict";' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    plugins,
  })
  trim(`dist/${name}.js`)
  return metafile
}

function writeTypes() {
  const tsc = path.join(path.dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc')
  const only = ['--ignoreConfig', '--noResolve', '--noCheck', '--declaration', '--emitDeclarationOnly']
  execFileSync(
    process.execPath,
    [tsc, ...only, '--outDir', 'dist/types', 'src/library/index.ts', 'src/library/api.ts'],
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
const [metafile] = await Promise.all([
  bundleCommand('full', []),
  bundleCommand('quick', [onlyQuickCommands]),
  bundle('src/cli/launcher.cts', 'dist/bunraku.cjs', { banner: { js: '#!/usr/bin/env node' } }),
  bundle('src/library/index.ts', 'dist/library.cjs'),
])
writeBytecode('quick', true)
writeBytecode('full', false)
writeTypes()
writeLicences(metafile)
fs.cpSync('src/ruby/shim', 'dist/shim', { recursive: true })
fs.chmodSync('dist/bunraku.cjs', 0o755)
