// Applies the site, and kills itself at the Nth call that changes the disk: before it, or half way through a write.
import fs from 'node:fs'
import { applySite } from './killed-site.ts'

const [folder, fatal] = process.argv.slice(2)
const calls = ['open', 'write', 'writeFile', 'fchmod', 'fsync', 'fdatasync', 'close', 'rename', 'unlink', 'mkdir']
let count = 0

for (const name of calls) {
  const real = fs[`${name}Sync`]
  fs[`${name}Sync`] = (target, data, ...rest) => {
    if (++count !== Number(fatal)) return real(target, data, ...rest)
    if (name.startsWith('write')) real(target, data.slice(0, data.length >> 1))
    process.kill(process.pid, 'SIGKILL')
  }
}

void applySite(folder).then(() => console.log(count))
