// Parts of Node that take milliseconds to load, and that a run with nothing to do may never need.
import { createRequire } from 'node:module'

const load = createRequire(process.execPath)

export const childProcess = (): typeof import('node:child_process') => load('node:child_process')
export const crypto = (): typeof import('node:crypto') => load('node:crypto')
