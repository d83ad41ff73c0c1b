import { Site } from '../../src/apply/site.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { Source } from '../../src/diagnostics/source.ts'
import { Hash } from '../../src/values/hash.ts'
import { folderWith } from '../support.ts'

const home = folderWith()

const facts = Hash.of({ kernel: 'Linux', networking: Hash.of({ fqdn: 'node1.example.com' }) })
const folders = new Map([
  ['basemodulepath', home],
  ['vendormoduledir', home],
])

/** What an expression gives: a String as it is and anything else as `%p` prints it, or else the Problem. */
export function evaluate(expression, preamble = '') {
  const code = `${preamble}\nwith(${expression}) |$result| { notice($result ? { String => $result, default => String($result, '%p') }) }`
  const log = new MemoryLog()
  const settings = new Settings(folders, { isRoot: false, home, exists: () => false })
  const site = new Site({ settings, log, facts, node: 'node1.example.com', code: new Source('site.pp', code) })
  try {
    site.compile()
    return log.entries.at(-1).message
  } catch (error) {
    if (error instanceof Problem) return error
    throw error
  } finally {
    site.close()
  }
}
