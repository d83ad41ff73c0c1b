// Each row of answers/*.txt is `expression → answer`, where the answer is what Puppet 7.23 gives. `␤` is a line
// break, and `fails: CODE` means that Puppet fails too. Lines that start with `type` define aliases for their file.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { test } from 'node:test'
import { evaluate } from './support.ts'

const folder = path.join(import.meta.dirname, 'answers')

for (const file of fs.readdirSync(folder)) {
  test(`${path.basename(file, '.txt')} give Puppet's answers`, () => {
    const lines = fs.readFileSync(path.join(folder, file), 'utf8').split('\n')
    const aliases = lines.filter((line) => line.startsWith('type ')).join('\n')
    const rows = lines.filter((line) => line !== '' && !line.startsWith('type '))
    const actual = rows.map((row) => {
      const expression = row.slice(0, row.indexOf(' →'))
      const result = evaluate(expression, aliases)
      const answer = typeof result === 'string' ? result.replaceAll('\n', '␤') : `fails: ${result.diagnostics[0].code}`
      return `${expression} → ${answer}`
    })
    assert.ok(rows.length > 0)
    assert.deepEqual(actual, rows)
  })
}
