// Backups for a bucket on a server. They are made on this machine first, so a file is safe before it is replaced
// whether or not a server is there, and are sent after the run.
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { readOptional } from '../host/accounts.ts'
import { Unreachable, type Address, type Connection } from './connection.ts'
import { discard, namesIn } from './content-cache.ts'
import { route } from './file-server.ts'
import { parseAddress, type Servers } from './servers.ts'

export function outboxFor(cacheFolder: string, server = '', port = ''): string {
  return `${cacheFolder}/backups/${encodeURIComponent(server)}@${encodeURIComponent(port)}`
}

async function send(connection: Connection, folder: string, environment: string): Promise<void> {
  const contents = `${folder}/contents`
  const sha256 = folder.slice(folder.lastIndexOf('/') + 1)
  for (const name of (readOptional(`${folder}/paths`) ?? '').split('\n').filter(Boolean)) {
    const path = `${route}/file_bucket_file/sha256/${sha256}/${name}`
    const request = { path, query: { environment }, accept: 'application/octet-stream' }
    if ((await connection.ask({ ...request, method: 'HEAD' })).status === 200) continue
    const headers = { 'content-type': 'application/octet-stream', 'content-length': String(fs.statSync(contents).size) }
    const reply = await connection.ask({
      ...request,
      method: 'PUT',
      headers,
      body: () => fs.createReadStream(contents),
    })
    if (reply.status >= 300) throw new Problem(connection.refusal(`the backup of ${name}`, reply).diagnostics)
  }
}

export async function sendBackups(
  cacheFolder: string,
  servers: Servers,
  usual: Address,
  environment: string,
  log: Log,
): Promise<void> {
  for (const name of namesIn(`${cacheFolder}/backups`)) {
    const outbox = `${cacheFolder}/backups/${name}`
    const [server, port] = name.split('@').map(decodeURIComponent)
    const waiting = fs
      .readdirSync(outbox, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('/contents'))
    let left = waiting.length
    for (const folder of waiting.map((file) => dirname(`${outbox}/${file}`))) {
      try {
        const address =
          server || port ? parseAddress(`${server || usual.host}${port && `:${port}`}`, usual.port) : usual
        await send(servers.to(address), folder, environment)
        discard(folder)
        left--
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown
        log.report(warning('backup-not-sent', `A backup stays in ${outbox} for now. ${thrown.message}`))
        if (thrown instanceof Unreachable) break
      }
    }
    if (left === 0) discard(outbox)
  }
}
