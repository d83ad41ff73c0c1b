import { join } from 'node:path'
import { buildSync } from 'esbuild'

/** A program that starts in a fraction of the time that it takes through the TypeScript loader. */
export function bundle(entry, outfile) {
  const root = join(import.meta.dirname, '../..')
  const define = { 'import.meta.dirname': JSON.stringify(`${root}/src/ruby`), 'import.meta.url': '__filename' }
  buildSync({ entryPoints: [`${root}/${entry}`], outfile, bundle: true, platform: 'node', define, logLevel: 'error' })
  return outfile
}
