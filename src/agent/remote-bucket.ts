// Backups for a bucket on a server. They are made on this machine first, so a file is safe before it is replaced
// whether or not a server is there, and are sent after the run.
import * as fs from 'node:fs'
import { basename, dirname } from 'node:path'
import { unescape } from 'node:querystring'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { readOptional } from '../host/read-optional.ts'
import type { Address } from '../host/proxy.ts'
import { Unreachable, type Connection } from './connection.ts'
import { discard, holds, isSystemError, namesIn, privateFolder } from './disk.ts'
import { route } from './file-server.ts'
import { parseAddress, type Servers } from './servers.ts'

export function outboxFor(cacheFolder: string, server = '', port = ''): string {
  return `${cacheFolder}/backups/${encodeURIComponent(server)}@${encodeURIComponent(port)}`
}

/** The paths at which a backup's content was found. */
const namesOf = (folder: string): string[] =>
  (readOptional(`${folder}/paths`) ?? '').split('\n').filter((name) => name !== '' && !name.includes('\0'))

async function send(
  connection: Connection,
  folder: string,
  names: readonly string[],
  environment: string,
): Promise<void> {
  const contents = `${folder}/contents`
  for (const name of names) {
    const path = `${route}/file_bucket_file/sha256/${basename(folder)}/${name}`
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

function waitingIn(outbox: string): string[] {
  const files = fs.readdirSync(outbox, { recursive: true, encoding: 'utf8' })
  return files.flatMap((file) => (file.endsWith('/contents') ? dirname(`${outbox}/${file}`) : []))
}

function addressOf(outbox: string, usual: Address): Address {
  const [server, port = ''] = basename(outbox)
    .split('@')
    .map((part) => unescape(part))
  return server || port ? parseAddress(`${server || usual.host}${port && `:${port}`}`, usual.port) : usual
}

/** No server would take it, but it may be all that is left of a file. */
function setAside(folder: string, cacheFolder: string, log: Log): void {
  privateFolder(`${cacheFolder}/damaged`)
  const place = fs.mkdtempSync(`${cacheFolder}/damaged/backup-`)
  fs.renameSync(folder, place)
  log.report(warning('backup-damaged', `A backup that was waiting is damaged, and has been moved to ${place}`))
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
    const stays = (thrown: unknown): void => {
      if (!(thrown instanceof Problem || isSystemError(thrown))) throw thrown
      log.report(warning('backup-not-sent', `A backup stays in ${outbox} for now. ${thrown.message}`))
    }
    const deliver = async (folder: string): Promise<void> => {
      const names = namesOf(folder)
      if (names.length === 0 || !holds(`${folder}/contents`, basename(folder)))
        return setAside(folder, cacheFolder, log)
      await send(servers.to(addressOf(outbox, usual)), folder, names, environment)
      discard(folder)
    }
    try {
      for (const folder of waitingIn(outbox))
        await deliver(folder).catch((thrown) =>
          thrown instanceof Unreachable ? Promise.reject(thrown) : stays(thrown),
        )
      if (waitingIn(outbox).length === 0) discard(outbox)
    } catch (thrown) {
      stays(thrown)
    }
  }
}
