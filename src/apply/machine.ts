import * as fs from 'node:fs'
import * as os from 'node:os'
import type { Machine } from '../code/settings/definition.ts'

export function thisMachine(): Machine {
  return {
    isRoot: process.geteuid?.() === 0,
    exists: fs.existsSync,
    // Root's settings seldom need it.
    get home() {
      return os.homedir()
    },
  }
}
