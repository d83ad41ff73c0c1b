import { harmless } from './plain-text.ts'

/** Rows of cells as lines, with each column as wide as its widest cell. */
export function alignedRows(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(harmless))
  const widths = cells[0]!.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]!.length), 0))
  const line = (row: readonly string[]): string => row.map((cell, column) => cell.padEnd(widths[column]!)).join('  ')
  return cells.map((row) => line(row).trimEnd()).join('\n')
}
