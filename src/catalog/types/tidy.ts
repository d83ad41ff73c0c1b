import { defaulted, namevar, optional, resourceType, type WantedOf } from './declaration.ts'
import { backup, cleanPath } from './file.ts'
import { absolutePath, either, flag, listOf, mapped, oneOf, refused, text, wholeNumber, type Kind } from './kinds.ts'

/** A number and a unit, of which only the first letter counts. */
function quantity(expects: string, units: Readonly<Record<string, number>>, usual: string): Kind<number> {
  return mapped(
    text,
    (written) => {
      const match = /^(\d+)(?:([a-z])\w*)?$/i.exec(written)
      const unit = match && units[match[2]?.toLowerCase() ?? usual]
      return match && unit ? Number(match[1]) * unit : refused
    },
    expects,
  )
}

const age = quantity(
  'a number of days, or a number followed by `s`, `m`, `h`, `d` or `w`',
  { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 },
  'd',
)
const size = quantity(
  'a number of kilobytes, or a number followed by `b`, `k`, `m`, `g` or `t`',
  { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 },
  'k',
)
const levels = either(
  wholeNumber(0),
  mapped(oneOf(['true', 'inf', 'false']), (word) => (word === 'false' ? 0 : Infinity)),
  '`true` (or `inf`), `false`, or a number of levels',
)

export const tidyType = resourceType({
  name: 'tidy',
  doc: `Removes files that are old or large enough.

A file goes if it meets either \`age\` or \`size\`; with neither, all go. Files that the catalog manages stay, and links
are never followed. The files are chosen before the run begins.`,
  example: `tidy { '/var/log/app':\n  recurse => true,\n  matches => '*.gz',\n  age     => '4w',\n  type    => mtime,\n}`,
  keys: ['path'],
  sharedKeys: true,
  attributes: {
    path: namevar(mapped(absolutePath, cleanPath), 'The file or folder to tidy.'),
    recurse: defaulted(levels, 0, 'How far down to look.'),
    matches: optional(listOf(text), 'Shell patterns, one of which the name must match. It needs `recurse`.'),
    age: optional(age, 'The age from which a file is removed.'),
    type: defaulted(oneOf(['atime', 'mtime', 'ctime']), 'atime', 'Which of its times gives the age of a file.'),
    size: optional(size, 'The size from which a file is removed.'),
    rmdirs: defaulted(
      flag,
      false,
      'Also removes folders that meet the conditions, once they are empty. Puppet also removes an old folder that holds new files.',
    ),
    max_files: defaulted(wholeNumber(0), 0, 'It fails if it finds more entries than this. 0 only warns, beyond 1,000.'),
    backup: defaulted(backup, false, 'Where removed content goes, as for `file`.'),
  },
  check({ matches, recurse }) {
    if (!matches || recurse > 0) return undefined
    return { code: 'missing-attribute', attribute: 'matches', message: "'matches' needs 'recurse'" }
  },
})

export type WantedTidy = WantedOf<typeof tidyType>
