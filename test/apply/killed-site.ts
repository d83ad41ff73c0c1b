// The site of the kill test. Each refresh copies what it listens to, so a lost one leaves a stale copy.
import { runCatalog } from '../../src/apply/run-catalog.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { coreDrivers } from '../../src/resources/index.ts'
import { Hash } from '../../src/values/hash.ts'
import { catalogOf } from '../converge/stand-ins.ts'

export const files = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j']
export const copies = { direct: ['a', 'h'], chained: ['direct'], 'of-class': ['b', 'c', 'i'], last: ['j'] }
export const contentOf = (name, age) => `${age} ${name}\n`.repeat(2000)

export function applySite(folder) {
  const file = (name, more) => [`File[${folder}/${name}]`, { content: contentOf(name, 'new'), mode: '0640', ...more }]
  const copy = (name, more) => {
    const command = `/bin/cat ${copies[name].join(' ')} > ${name}`
    return [`Exec[${name}]`, { command, cwd: folder, refreshonly: true, ...more }]
  }
  const extra = { a: 'Exec[direct]', h: 'Exec[direct]', j: 'Exec[last]' }
  const catalog = catalogOf([
    ['Class[Config]', { notify: 'Class[Service]' }],
    ['Class[Service]', {}],
    copy('direct', { notify: 'Exec[chained]' }),
    copy('of-class', { in: 'Class[Service]' }),
    ...files.map((name) =>
      file(name, { notify: extra[name] ?? [], in: copies['of-class'].includes(name) ? 'Class[Config]' : [] }),
    ),
    copy('chained'),
    copy('last'),
  ])
  const log = new MemoryLog()
  const drivers = coreDrivers({
    log,
    facts: new Hash(),
    moduleFile: () => undefined,
    clientbucketdir: `${folder}/state/bucket`,
  })
  return runCatalog(catalog, { drivers, log, statedir: `${folder}/state`, lastRunFile: `${folder}/state/summary.yaml` })
}
