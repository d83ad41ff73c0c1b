import type * as fs from 'node:fs'
import type { WantedFile } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import type { Accounts } from '../../host/accounts.ts'
import type { Goal } from './goal.ts'
import { octal } from './mode.ts'

type Names = readonly (string | number)[]

export interface Permissions {
  readonly owner: Names | undefined
  readonly group: Names | undefined
  readonly mode: string | undefined
}

/** What the resource sets, and for the rest what its source lends it. */
export function permissionsOf(file: WantedFile, { model }: Goal, exists: boolean): Permissions {
  const use = file.source_permissions
  if (!model || use === 'ignore' || (use === 'use_when_creating' && exists)) return file
  const isRoot = process.geteuid?.() === 0
  return {
    owner: file.owner ?? (isRoot ? [model.uid] : undefined),
    group: file.group ?? (isRoot ? [model.gid] : undefined),
    mode: file.mode ?? octal(model.mode & 0o7777),
  }
}

/** The owner and the group of a file are handled alike. */
export interface Holder {
  readonly property: 'owner' | 'group'
  readonly noun: string
  readonly field: 'uid' | 'gid'
  idOf(accounts: Accounts, name: string): number | undefined
  nameOf(accounts: Accounts, id: number): string | undefined
}

export const owner: Holder = {
  property: 'owner',
  noun: 'user',
  field: 'uid',
  idOf: (accounts, name) => accounts.users.find(name)?.uid,
  nameOf: (accounts, id) => accounts.users.find(id)?.name,
}

export const group: Holder = {
  property: 'group',
  noun: 'group',
  field: 'gid',
  idOf: (accounts, name) => accounts.groups.find(name)?.gid,
  nameOf: (accounts, id) => accounts.groups.find(id)?.name,
}

/** The present id if it is one of the names, or else the first that exists; undefined where none does. */
export function chooseId(holder: Holder, names: Names, accounts: Accounts, stats?: fs.Stats): number | undefined {
  let first: number | undefined
  for (const name of names) {
    const id = typeof name === 'number' ? name : holder.idOf(accounts, name)
    if (id !== undefined && id === stats?.[holder.field]) return id
    first ??= id
  }
  return first
}

export function unknownHolder(holder: Holder, names: Names): Error {
  return problem(`unknown-${holder.noun}`, `There is no ${holder.noun} named '${names.join("' or '")}'`)
}
