import * as fs from 'node:fs'
import { query } from '../host/process.ts'
import { which } from '../host/programs.ts'

/** No fact is worth holding a run up for longer. */
const programSeconds = 10

/** Where core facts are read from. Whatever is missing or may not be read is simply absent. */
export class Machine {
  /** Files are looked for below `root`. */
  constructor(private readonly root = '') {}

  /** Without white space at either end; undefined where that leaves nothing. */
  read(path: string): string | undefined {
    return attempt(() => fs.readFileSync(this.root + path, 'utf8').trim()) || undefined
  }

  lines(path: string): string[] {
    return this.read(path)?.split(/\r?\n/) ?? []
  }

  number(path: string): number | undefined {
    const value = Number(this.read(path))
    return Number.isFinite(value) ? value : undefined
  }

  /** A file of `NAME=value` lines, with or without quotes. */
  assignments(path: string): Record<string, string | undefined> {
    const pairs = this.lines(path).map((line) => /^\s*([\w:]+)=(["']?)(.*?)\2\s*$/.exec(line))
    return Object.fromEntries(pairs.flatMap((match) => (match?.[3] ? [[match[1], match[3]]] : [])))
  }

  exists(path: string): boolean {
    return fs.existsSync(this.root + path)
  }

  list(path: string): string[] {
    return attempt(() => fs.readdirSync(this.root + path).sort()) ?? []
  }

  has(program: string): boolean {
    return which(program) !== undefined
  }

  /** What a program prints, if it is installed and succeeds. */
  ask(...command: [string, ...string[]]): string | undefined {
    if (!this.has(command[0])) return undefined
    const result = attempt(() => query(command, { timeout: programSeconds }))
    return result?.status === 0 ? (result.stdout || result.stderr).trim() || undefined : undefined
  }
}

export function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
