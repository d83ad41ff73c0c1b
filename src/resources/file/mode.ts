export const octal = (mode: number): string => mode.toString(8).padStart(4, '0')

const classes: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 }
const permissions: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 }
const shifts: Record<string, number> = { u: 6, g: 3, o: 0 }

function bitsOf(letter: string, mode: number, isFolder: boolean): number {
  if (letter === 'X') return isFolder || mode & 0o111 ? 0o111 : 0
  return permissions[letter] ?? ((mode >> shifts[letter]!) & 7) * 0o111
}

function applyClause(mode: number, clause: string, isFolder: boolean): number {
  const [who, ...actions] = clause.split(/(?=[-+=])/)
  const mask = [...who!].reduce((bits, letter) => bits | classes[letter]!, 0)
  for (const [operator, ...letters] of actions) {
    const named = letters.reduce((bits, letter) => bits | bitsOf(letter, mode, isFolder), 0)
    // The sticky bit belongs to no class, so that `u+t` sets it too.
    const bits = named & (mask | 0o1000)
    mode = operator === '-' ? mode & ~bits : (operator === '=' ? mode & ~mask : mode) | bits
  }
  return mode
}

/** The mode that a numeric or symbolic `mode` asks of something that now has the mode `current`. */
export function resolveMode(written: string, current: number, isFolder: boolean): number {
  const numeric = parseInt(written, 8)
  if (!Number.isNaN(numeric)) return isFolder ? numeric | ((numeric & 0o444) >> 2) : numeric
  const clauses = written.split(',').map((clause) => clause.replace(/^(?=[-+=])/, 'a'))
  return clauses.reduce((mode, clause) => applyClause(mode, clause, isFolder), current & 0o7777)
}
