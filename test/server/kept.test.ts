// What the server keeps between requests.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { checksumOf } from '../../src/server/files/checksum.ts'
import { acceptsGzip } from '../../src/server/requests.ts'
import { ServedReleases } from '../../src/server/served-releases.ts'
import { fleetWith } from '../deploy/support.ts'
import { folderWith } from '../support.ts'

test('of an environment that is deployed again and again, only the last releases stay in memory', async () => {
  const fleet = await fleetWith({ 'envs/other/manifests/site.pp': '' })
  const releases = new ServedReleases(fleet.store, `${fleet.folder}/state`, new MemoryLog(), () => {})
  const served = []
  let other
  for (let version = 0; version < 4; version++) {
    fleet.write({ 'envs/production/manifests/site.pp': `notice(${version})` })
    await fleet.deploy()
    other ??= await releases.current('other')
    served.push(await releases.current('production'))
  }
  const again = []
  for (const { release } of served) again.push(await releases.pinned('production', release.id))
  assert.deepEqual(
    again.map((each, index) => each === served[index]),
    [false, true, true, true],
  )
  assert.equal(again[0].release.id, served[0].release.id)
  assert.ok((await releases.current('other')) === other)
})

test('the checksum of a damaged file does not outlive its mending', async () => {
  const entry = { kind: 'file', file: `${folderWith({ a: 'damaged' })}/a`, sha256: 'that of the release' }
  await checksumOf(entry, 'md5')
  fs.writeFileSync(entry.file, 'whole')
  assert.equal((await checksumOf(entry, 'md5')).value, `{md5}${createHash('md5').update('whole').digest('hex')}`)
})

test('a client that gives gzip a weight of nothing is not sent it', () => {
  const accepts = (header) => acceptsGzip({ headers: { 'accept-encoding': header } })
  for (const header of ['gzip', 'br, gzip;q=0.05', 'gzip;q=1.0,deflate;q=0']) assert.ok(accepts(header), header)
  for (const header of [undefined, 'br', 'gzip;q=0', 'gzip; q=0.0, br']) assert.ok(!accepts(header), header)
})
