// Bundles the command into dist/, with the Ruby shim beside it.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { build } from 'esbuild'

process.chdir(path.join(import.meta.dirname, '..'))
fs.rmSync('dist', { recursive: true, force: true })
await build({
  entryPoints: { bunraku: 'src/cli/main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  banner: { js: '#!/usr/bin/env node' },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
  logLevel: 'warning',
})
if (fs.existsSync('src/ruby/shim')) fs.cpSync('src/ruby/shim', 'dist/shim', { recursive: true })
