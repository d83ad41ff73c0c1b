import type { FileLine } from '../diagnostics/source.ts'
import type { Gathered } from './gather.ts'

export interface MissingModule {
  readonly name: string
  readonly at: FileLine
}

/** The modules that the Puppetfile asks for and that are not installed. It is Ruby, of which only `mod` lines are read. */
export function missingModules({ snapshot, layout, modules }: Gathered): MissingModule[] {
  const file = `${layout.root}/Puppetfile`
  const text = snapshot.bytes(file)?.toString() ?? ''
  const installed = new Set(modules.map(({ name }) => name))
  const missing: MissingModule[] = []
  let last: MissingModule | undefined
  for (const [index, line] of text.split('\n').entries()) {
    const name = /^\s*mod[\s(]+['"](?:[\w-]+[/-])?(\w+)['"]/.exec(line)?.[1]
    if (name) last = installed.has(name) ? undefined : { name, at: { file, line: index + 1 } }
    if (name && last) missing.push(last)
    // What has an install_path, such as a repository of data, need not be a module.
    if (last && /^[^#]*\binstall_path\b/.test(line)) last = void missing.pop()
  }
  return missing
}
