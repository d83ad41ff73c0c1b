// What differs between two Puppetfiles. No module is fetched, so a new version may be one that was not compared.
import * as fs from 'node:fs'
import { diskFiles } from '../../code/files.ts'
import type { Module } from '../../code/module.ts'
import { declaredModules } from '../../deploy/puppetfile.ts'
import { withoutCredentials } from '../../diagnostics/credentials.ts'
import type { Side } from './change.ts'

export interface PuppetfileChange {
  /** Absent where the change is outside any `mod`, as a new `forge` is. */
  readonly module?: string | undefined
  /** In the new Puppetfile, or for a module that is gone, in the old. */
  readonly line?: number | undefined
  readonly from?: string | undefined
  readonly to?: string | undefined
  /** False where both sides were compiled with one copy of the module, or it is not installed. */
  readonly compared: boolean
}

export interface InstalledSide {
  readonly side: Side
  readonly modules: ReadonlyMap<string, Module>
}

const textOf = ({ root }: Side): string => diskFiles.bytes(`${root}/Puppetfile`)?.toString() ?? ''

export function modulesOf(side: Side): Map<string, { readonly line: number; readonly text: string }> {
  return new Map(declaredModules(textOf(side)).map((declared) => [declared.name, declared]))
}

/** Commas and quotes may be set either way, and the spaces between them at will. */
const meaningOf = (text: string | undefined): string | undefined => text?.replace(/\s/g, '').replaceAll('"', "'")

/** An address of git may hold a token. */
const shown = (text: string | undefined): string | undefined => text && withoutCredentials(text)

function otherLines(side: Side): string | undefined {
  return meaningOf(
    textOf(side)
      .replace(/^\s*mod[\s(].*/ms, '')
      .replace(/#.*/g, ''),
  )
}

export function puppetfileChanges(from: InstalledSide, to: InstalledSide): PuppetfileChange[] {
  const [before, after] = [modulesOf(from.side), modulesOf(to.side)]
  const changes: PuppetfileChange[] = []
  for (const module of new Set([...after.keys(), ...before.keys()])) {
    const [old, fresh] = [before.get(module), after.get(module)]
    if (meaningOf(old?.text) === meaningOf(fresh?.text)) continue
    const [oldCopy, freshCopy] = [from, to].map(({ modules }) => {
      const root = modules.get(module)?.root
      return root && fs.realpathSync(root)
    })
    const compared = fresh ? freshCopy !== undefined && (!old || oldCopy !== freshCopy) : freshCopy === undefined
    changes.push({ module, line: (fresh ?? old)!.line, from: shown(old?.text), to: shown(fresh?.text), compared })
  }
  return otherLines(from.side) === otherLines(to.side) ? changes : [...changes, { compared: false }]
}
