// Writes docs/types/ from the declarations of the core types.
import * as fs from 'node:fs'
import { referencePages } from '../src/catalog/types/reference.ts'

const folder = new URL('../docs/types/', import.meta.url)
fs.rmSync(folder, { recursive: true, force: true })
fs.mkdirSync(folder, { recursive: true })
for (const [name, page] of referencePages()) fs.writeFileSync(new URL(name, folder), page)
