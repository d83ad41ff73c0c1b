// The life of the Debian package, on a throwaway host. No systemd runs there, so what it is asked is recorded, and the
// units' commands are run as it would run them.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { writeDebianPackage } from '../../scripts/package/debian.mjs'
import { whyNodeCannotTravel } from '../../scripts/package/runtime.mjs'
import { folderWith } from '../support.ts'
import { noThrowawayHost, startHost } from './throwaway-host.ts'

const units = '/usr/lib/systemd/system'
const example = '/usr/share/doc/bunraku/examples/control-repo'
const site = '/etc/puppetlabs/code/environments/production/manifests'
const options =
  '--watch --certname localhost --bindaddress 127.0.0.1 --serverport 0 --autosign true --compile_workers 1'

const asTheUnitDoes = `#!/bin/sh
unit=${units}/bunraku-server.service
setting() { sed -n "s/^$1=-\\?//p" $unit; }
user=$(setting User)
exec setpriv --reuid $user --regid $user --init-groups --no-new-privs env HOME=/var/lib/bunraku-server \\
  $(setting Environment) sh -c ". $(setting EnvironmentFile); exec $(setting $1)"
`

const sums = (...folders) => `find ${folders.join(' ')} -type f -exec md5sum {} + | sort`
const waitUntil = (condition) => `timeout 120 sh -c 'until ${condition}; do sleep 0.1; done'`

test('the Debian package', { skip: noThrowawayHost || whyNodeCannotTravel() }, async (t) => {
  const shared = folderWith({ systemctl: '#!/bin/sh\necho "$*" >> /run/asked\n', unit: asTheUnitDoes })
  const first = writeDebianPackage({ out: shared, fast: true })
  const second = '/srv/second.deb'
  const host = await startHost(shared)
  t.after(host.stop)
  const { run } = host
  const askedOfSystemd = async () => (await run('grep bunraku /run/asked || true; : > /run/asked')).split('\n')
  const dpkg = async (args) => assert.doesNotMatch(await run(`dpkg ${args}`), /warning|error|cannot|not found/i)

  await run(`rm -f ${process.execPath} $(type -ap node nodejs)
    rm -rf /etc/puppetlabs /usr/sbin/policy-rc.d /var/lib/man-db/auto-update /etc/dpkg/dpkg.cfg.d/*
    mkdir -p /run/systemd/system /usr/local/real
    mv /usr/bin/systemctl /usr/local/real/
    cp ${shared}/systemctl /usr/bin/`)
  await run('command -v node', 1)
  await run(`dpkg-deb --raw-extract ${first} /srv/second
    sed -i '/^Version:/s/-1$/-2/' /srv/second/DEBIAN/control
    dpkg-deb -Znone --build /srv/second ${second}
    rm -r /srv/second`)

  await t.test('installs where there is no Node, and starts nothing', async () => {
    await dpkg(`--install ${first}`)
    assert.equal(await run('dpkg --verify bunraku'), '')
    assert.match(await run('getent passwd bunraku'), /^bunraku:x:\d{3}:.*:\/var\/lib\/bunraku-server:.*nologin$/)
    assert.equal(await run('stat -c "%U %a" /var/lib/bunraku-server'), 'bunraku 700')
    assert.deepEqual(await askedOfSystemd(), [''])
    assert.equal(await run("find /etc/systemd -name 'bunraku*'"), '')
    // That folder would move the default folders of a machine that has Debian's Puppet.
    await run('test -e /etc/puppetlabs', 1)
    await run('command -v node', 1)
  })

  await t.test('applies the example', async () => {
    const apply = `FACTER_scratch=/srv/example bunraku apply ${example} --detailed-exitcodes`
    await run(apply, 2)
    assert.match(await run('cat /srv/example/etc/motd'), /managed by bunraku/)
    await run(apply, 0)
  })

  await t.test('has units that systemd accepts', async () => {
    assert.equal(await run(`systemd-analyze verify --recursive-errors=no ${units}/bunraku-*.service`), '')
  })

  let agent
  await t.test("serves as the unit's user, and reloads with --watch in OPTIONS", async () => {
    await run(`mkdir -p ${site}
      echo 'notice(1)' > ${site}/site.pp
      echo 'OPTIONS="${options}"' >> /etc/default/bunraku-server
      /usr/local/real/systemctl --root=/ enable bunraku-server bunraku-agent
      ${shared}/unit ExecStart > /run/server.log 2>&1 &
      ${waitUntil('grep -qE "listening|Error" /run/server.log')}`)
    const log = await run('cat /run/server.log')
    assert.match(log, /"listening"/)
    const { port } = JSON.parse(log.split('\n').find((line) => line.includes('"listening"')))
    agent = `bunraku agent --test --server localhost --serverport ${port} --certname web01 --keylength 2048`

    fs.writeFileSync(
      `${shared}/site.pp`,
      `package { bunraku: ensure => latest, provider => dpkg, source => '${second}' }
       -> file { '/srv/after': content => 'still running' }`,
    )
    await run(`cp ${shared}/site.pp ${site}/; ${shared}/unit ExecReload`)
  })

  await t.test('is upgraded by its own agent, which goes on, and only the server is restarted', async () => {
    await run(agent, 2)
    assert.match(await run('dpkg-query -W bunraku'), /-2$/)
    assert.equal(await run('cat /srv/after'), 'still running')
    assert.deepEqual(await askedOfSystemd(), ['try-restart bunraku-server.service'])
    await run(`kill $(grep -oP '"pid":\\K\\d+' /run/server.log); ${waitUntil('grep -q stopped /run/server.log')}`)
  })

  const kept = sums('/var/lib/bunraku', '/var/lib/bunraku-server', '/etc/puppetlabs', '/etc/default/bunraku-server')
  const keys = await run(sums('/etc/puppetlabs'))
  assert.match(keys, /private_keys\/web01.pem/)

  await t.test('keeps state, keys and settings through a downgrade, a removal and a new install', async () => {
    const before = await run(kept)
    await run(`dpkg --install ${first}`)
    assert.equal(await run(kept), before)
    await askedOfSystemd()

    await dpkg('--remove bunraku')
    assert.deepEqual(await askedOfSystemd(), [
      'stop bunraku-server.service',
      '--system --no-block stop bunraku-agent.service',
    ])
    await run('test -L /usr/bin/bunraku || test -e /usr/lib/bunraku', 1)
    assert.equal(await run(kept), before)

    await dpkg(`--install ${second}`)
    assert.equal(await run(kept), before)
    assert.equal(await run('/usr/local/real/systemctl --root=/ is-enabled bunraku-agent'), 'enabled')
    const list = 'runuser -u bunraku -- bunraku ca list --all --statedir /var/lib/bunraku-server --confdir /nowhere'
    assert.match(await run(list), /web01/)
  })

  await t.test("is purged, but for the store, its user and Puppet's folders", async () => {
    const files = await run('dpkg --listfiles bunraku | grep bunraku')
    const store = await run(sums('/var/lib/bunraku-server'))
    assert.match(await run('dpkg --purge bunraku'), /bunraku-server is kept/)
    assert.equal(await run(sums('/var/lib/bunraku-server')), store)
    assert.equal(await run(`ls -d ${files.replaceAll('\n', ' ')} 2>/dev/null || true`), '')
    assert.equal(
      await run("find /etc /var/lib /var/log /run -maxdepth 5 -name '*bunraku*' -prune"),
      '/var/lib/bunraku-server',
    )
    assert.equal(await run(sums('/etc/puppetlabs')), keys)
    await run('getent passwd bunraku')
  })

  await t.test('leaves no folder for a store where it never served', async () => {
    await run('rm -r /var/lib/bunraku-server')
    await dpkg(`--install ${first}`)
    await dpkg('--purge bunraku')
    await run('test -e /var/lib/bunraku-server', 1)
  })
})
