import assert from 'node:assert/strict'
import { test } from 'node:test'
import { keyNames } from '../../src/resources/user/ssh-keys.ts'
import { sandbox } from './support.ts'

function withAccounts(t) {
  const box = sandbox(t)
  for (const tool of 'useradd usermod userdel groupadd groupmod groupdel chage gpasswd'.split(' ')) box.program(tool)
  box.program('chpasswd', 'cat > passwords')
  box.write(
    'etc/passwd',
    'root:x:0:0::/root:/bin/sh\nsys1:x:999:999::/:/bin/sh\nada:x:1000:1000:Ada:/home/ada:/bin/sh\nbob:x:1001:100::/:\n',
  )
  box.write('etc/group', 'adm:x:4:ada,bob\nusers:x:100:\nada:x:1000:\n')
  box.write('etc/shadow', 'ada:$6$old:19000:0:99999:7::29385:\n')
  return box
}

const cases = [
  [['user', 'new'], []],
  [['user', 'new', { uid: 5, allowdupe: true, groups: ['adm'], system: true }], ['useradd -u 5 -o -G adm -r -M new']],
  [['user', 'users', { ensure: 'present', managehome: true }], ['useradd -g users -m users']],
  [['user', 'ada', { uid: '1000', gid: ['adm', 'ada'], groups: 'adm', expiry: '2050-06-15', password: '$6$old' }], []],
  [
    ['user', 'ada', { gid: 100, comment: '' }],
    ['usermod -g 100 ada', 'usermod -c  ada'],
  ],
  [['user', 'ada', { groups: ['users'] }], ['usermod -G adm,users ada']],
  [['user', 'ada', { groups: [], membership: 'inclusive' }], ['usermod -G  ada']],
  [
    ['user', 'ada', { password_max_age: -1, password_min_age: 0, expiry: 'absent' }],
    ['chage -M -1 ada', 'usermod -e  ada'],
  ],
  [['user', 'ada', { shell: '/no/such/shell' }], [], ['missing-shell']],
  [['user', 'ada', { ensure: 'absent', managehome: true }], ['userdel -r ada']],
  [['user', 'gone', { ensure: 'absent' }], []],
  [['group', 'new', { gid: 7, system: true }], ['groupadd -g 7 -r new']],
  [['group', 'adm', { gid: 5, members: ['ada', 'not-yet'] }], ['groupmod -g 5 adm']],
  [['group', 'adm', { members: ['root', 'ada'], auth_membership: true }], ['gpasswd -M ada,root adm']],
  [['group', 'adm', { ensure: 'absent' }], ['groupdel adm']],
  [['resources', 'user', { purge: true, unless_uid: 1001 }], ['userdel ada']],
  [['resources', 'user', { purge: true, unless_system_user: 1000 }], ['userdel bob']],
  [['resources', 'user', { purge: true, noop: true }], []],
]

for (const [declaration, calls, faults = []] of cases) {
  test(JSON.stringify(declaration), async (t) => {
    const box = withAccounts(t)
    const outcome = await box.apply([declaration])
    assert.deepEqual([box.calls(), outcome.faults], [calls, faults])
  })
}

test('a purge spares the users that the catalog has, by title or by name', async (t) => {
  const box = withAccounts(t)
  await box.apply([
    ['resources', 'user', { purge: true }],
    ['user', 'ada'],
    ['user', 'Robert', { name: 'bob' }],
  ])
  assert.deepEqual(box.calls(), [])
})

test('a password is on no command line and in no log', async (t) => {
  const box = withAccounts(t)
  const { everything } = await box.apply([['user', 'ada', { password: '$6$hush' }]])
  assert.deepEqual([box.calls(), box.read('passwords')], [['chpasswd -e'], 'ada:$6$hush\n'])
  assert.doesNotMatch(everything, /hush|\$6\$old/)
})

test('a user comes after its groups, and sees what a command has done to the accounts', async (t) => {
  const box = withAccounts(t)
  await box.apply([
    ['user', 'new', { gid: 7, groups: ['extra'] }],
    ['group', 'main', { gid: 7 }],
    ['group', 'extra', { ensure: 'present' }],
    ['exec', `/bin/echo made:x:9:9::: >> ${box.at('etc/passwd')}`],
    ['user', 'made', { uid: 9 }],
  ])
  assert.deepEqual(box.calls(), ['groupadd -g 7 main', 'groupadd extra', 'useradd -g 7 -G extra -M new'])
})

test('the name service is asked once, and only for what the files lack', async (t) => {
  const box = withAccounts(t)
  box.write('etc/nsswitch.conf', 'passwd: files ldap\n')
  box.program('getent', 'echo "remote:*:5000:100::/:/bin/sh"')
  await box.apply([
    ['user', 'ada', { uid: 1000 }],
    ['user', 'remote', { uid: 5000 }],
  ])
  assert.deepEqual(box.calls(), ['getent passwd -- remote'])
  await box.apply([['user', 'remote', { uid: 5000, forcelocal: true }]])
  assert.deepEqual(box.calls(), ['useradd -u 5000 -M remote'])
})

test('SSH keys are named by their comments, or else by their order', () => {
  const text =
    '# ssh-rsa AAAA1 off\r\nssh-rsa AAAA2 ada at home\r\nfrom="a b" ssh-ed25519 AAAA3\n\necdsa-sha2-nistp256 AAAA4 \n'
  assert.deepEqual(keyNames(text, '/k'), ['ada at home', '/k:unnamed-1', '/k:unnamed-2'])
})
