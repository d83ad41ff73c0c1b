// Builds dist/: the command, the library with its types, the Ruby shim, and the licences of what is bundled.
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { createRequire } from 'node:module'
import * as path from 'node:path'
import * as v8 from 'node:v8'
import * as vm from 'node:vm'
import { build } from 'esbuild'

process.chdir(path.join(import.meta.dirname, '..'))

// What only a server needs is installed beside the bundle and loaded on demand, so that it costs `apply` nothing.
const { dependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'))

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
    // Each `import * as` of one of Node's modules would copy all its exports.
    .replace(/__toESM\(\s*(require\(\s*"node:[\w/]+"\s*\))\s*,\s*1\s*\)/g, '$1')
  fs.writeFileSync(file, text)
}

function writeBytecode(file, outfile) {
  // V8 compiles a function when it is first called. Here all are compiled, so that none is left for a run to do.
  v8.setFlagsFromString('--no-lazy')
  const script = new vm.Script(fs.readFileSync(file, 'latin1'), { filename: file })
  v8.setFlagsFromString('--lazy')
  fs.writeFileSync(outfile, script.createCachedData())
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
    const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'))
    const file = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
    return `${name} ${version}\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8').trim() : license}\n`
  })
  fs.writeFileSync('dist/BUNDLED-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`))
}

fs.rmSync('dist', { recursive: true, force: true })
const [{ metafile }] = await Promise.all([
  bundle('src/cli/main.ts', 'dist/cli.js', {
    banner: { js: '(function (require, __filename, __dirname) {"use strict";' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
  }),
  bundle('src/cli/launcher.cts', 'dist/bunraku.cjs', { banner: { js: '#!/usr/bin/env node' } }),
  bundle('src/library/index.ts', 'dist/library.cjs'),
])
trim('dist/cli.js')
writeBytecode('dist/cli.js', 'dist/cli.bytecode')
writeTypes()
writeLicences(metafile)
fs.cpSync('src/ruby/shim', 'dist/shim', { recursive: true })
fs.chmodSync('dist/bunraku.cjs', 0o755)
