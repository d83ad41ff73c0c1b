import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Deferred } from '../../src/values/deferred.ts'
import { Hash } from '../../src/values/hash.ts'
import { sandbox } from './support.ts'

/** Knows versions 1.0 and 2.0 of every package but `unknown`, and that `app` depends on `lib`. */
function withApt(t, status = []) {
  const box = sandbox(t)
  box.write('status', status.map((line) => `${line}\n`).join(''))
  box.program('dpkg-query', `case $3 in *Depends*) printf 'app\\t, lib (>= 1) | other\\n' ;; *) cat status ;; esac`)
  box.program(
    'apt-get',
    `case "$*" in *unknown*) exit 100 ;; *remove*) exit 0 ;; esac
     while [ $1 != install ]; do shift; done; shift
     for word; do
       case $word in -*) continue ;; esac
       sed "/\t\${word%=*}\t/d" status > rest; mv rest status
       printf 'install ok installed\\t%s\\tall\\t%s\\t\\n' \${word%=*} \${word#*=} >> status
     done`,
  )
  box.program(
    'apt-cache',
    `[ $1 = madison ] && printf ' x | %s | file:/repo ./ Packages\\n' 2.0 1.10 1.9 && exit
     shift; printf '%s:\\n  Installed: 1.0\\n  Candidate: 2.0\\n' "$@"`,
  )
  box.program('dpkg', '[ $1 != --set-selections ] || sed "s/^/dpkg: /" >> calls')
  for (const name of ['apt-mark', 'apt-config']) box.program(name)
  return box
}

const row = (name, version, status = 'install ok installed', provides = '') =>
  [status, name, 'amd64', version, provides].join('\t')
const aptChanges = (box) =>
  box.calls(/^(apt-get|apt-mark|dpkg:)/).map((line) => line.replace(/ -q -y( -o \S+confold)?/, ''))

const aptCases = [
  [[], {}, ['apt-get install x']],
  [[], { install_options: ['-t', 'sid', Hash.of({ '--a': 'b' })] }, ['apt-get -t sid --a=b install x']],
  [[], { ensure: '>=1.9 <2' }, ['apt-get install --allow-downgrades x=1.10']],
  [[], { ensure: '>3' }, [], ['no-such-version']],
  [[], { ensure: 'purged' }, []],
  [[row('x', '1.0')], { name: 'x:amd64', ensure: ['3.0', '1.0'] }, []],
  [[row('x', '1.0')], { ensure: 'latest' }, ['apt-get install x']],
  [[row('x', '2.0')], { ensure: 'latest', mark: 'hold' }, ['dpkg: x hold']],
  [
    [row('x', '1.0', 'hold ok installed')],
    { ensure: '2.0', mark: 'hold' },
    ['dpkg: x install', 'apt-get install --allow-downgrades --allow-change-held-packages x=2.0', 'dpkg: x hold'],
  ],
  [[row('x', '1.0', 'install ok half-configured')], {}, ['apt-get install x']],
  [[row('x', '1.0', 'deinstall ok config-files')], { ensure: 'absent' }, []],
  [[row('x', '1.0', 'deinstall ok config-files')], { ensure: 'purged' }, ['apt-get remove --purge x']],
  [[row('y', '1.0', undefined, 'w, x (= 1)')], { allow_virtual: true }, []],
]

for (const [status, attributes, want, faults = []] of aptCases) {
  test(`apt with [${status}] and ${JSON.stringify(attributes)}`, async (t) => {
    const box = withApt(t, status)
    const outcome = await box.apply([['package', 'x', attributes]])
    assert.deepEqual([aptChanges(box), outcome.faults], [want, faults])
  })
}

const packages = (...names) => names.map((name) => ['package', name])

const batches = [
  ['neighbours share a call', packages('a', 'there', 'b'), ['install a b'], ['a', 'b']],
  [
    'after a failure each is tried alone',
    packages('a', 'unknown', 'b'),
    ['install a unknown b', 'install a', 'install unknown', 'install b'],
    ['a', 'b'],
  ],
  ['a dependency stays automatic', packages('app', 'lib'), ['install app lib', 'auto lib'], ['app']],
  ['one that comes before what needs it does not', packages('lib', 'app'), ['install lib app'], ['lib', 'app']],
  [
    'a resource between parts them',
    [...packages('a'), ['notify', 'n'], ...packages('b')],
    ['install a', 'install b'],
    ['a', 'n', 'b'],
  ],
  [
    'so does a relationship',
    [...packages('a'), ['package', 'b', { require: 'Package[a]' }]],
    ['install a', 'install b'],
    ['a', 'b'],
  ],
  [
    'one with a value that is never published is not installed',
    [...packages('a'), ['package', 'b', { install_options: new Deferred('probed', ['p.x']) }], ...packages('c', 'd')],
    ['install a', 'install c d'],
    ['a', 'c', 'd'],
  ],
  [
    'one that waits for a probe keeps its turn',
    [
      ...packages('a'),
      ['package', 'b', { ensure: new Deferred('probed', ['p.x']) }],
      ...packages('c'),
      ['probe', 'p', { command: ['/bin/echo', '=x=present'] }],
    ],
    ['install a c', 'install b'],
    ['a', 'c', 'b'],
  ],
  ['a noop is left out', [...packages('a'), ['package', 'b', { noop: true }]], ['install a'], ['a', 'b']],
  [
    'a removal keeps its place',
    [...packages('a'), ['package', 'there', { ensure: 'absent' }], ...packages('b')],
    ['install a', 'remove there', 'install b'],
    ['a', 'there', 'b'],
  ],
]

for (const [name, catalog, calls, changed] of batches) {
  test(`installing together: ${name}`, async (t) => {
    const box = withApt(t, [row('there', '1.0')])
    const outcome = await box.apply(catalog)
    assert.deepEqual(
      aptChanges(box).map((line) => line.replace(/^\S+ /, '')),
      calls,
    )
    assert.deepEqual(
      outcome.changed.map((line) => line.split(' ')[0]),
      changed,
    )
  })
}

test('a package that is found to be `latest` only at its turn is upgraded', async (t) => {
  const box = withApt(t, [row('a', '2.0'), row('b', '1.0')])
  const late = ['package', 'b', { ensure: new Deferred('choose', []) }]
  await box.apply([['package', 'a', { ensure: 'latest' }], late], {
    preprocessDeferred: false,
    callFunction: () => 'latest',
  })
  assert.deepEqual(aptChanges(box), ['apt-get install b'])
})

test('a package that is notified is left alone, and passes the notice on', async (t) => {
  const box = withApt(t, [row('x', '1.0')])
  const { changed } = await box.apply([
    ['notify', 'event', { notify: 'Package[x]' }],
    ['package', 'x', { notify: 'Exec[/bin/sh -c :]' }],
    ['exec', '/bin/sh -c :', { refreshonly: true }],
  ])
  assert.deepEqual([aptChanges(box), changed.at(-1)], [[], '/bin/sh -c : refresh'])
})

test('a run with nothing to do asks dpkg and apt once each', async (t) => {
  const box = withApt(
    t,
    ['a', 'b', 'c'].map((name) => row(name, '2.0')),
  )
  await box.apply(['a', 'b', 'c'].map((name) => ['package', name, { ensure: 'latest' }]))
  assert.deepEqual(
    box.calls().map((line) => line.split(' ')[0]),
    ['dpkg-query', 'apt-cache'],
  )
})

/** `htop` is on offer only once `adder` has been installed. */
function withRepository(t, program, adder, whenMissing) {
  const box = sandbox(t, 'RedHat')
  box.write('status', '')
  box.program('rpm', '[ $1 != -qa ] || cat status')
  box.program(
    program,
    `shift 2; grep -q ^${adder} status && known=1
     case "$known $*" in 1*) ;; *htop*) ${whenMissing} ;; esac
     for name; do [ $name = htop -a -z "$known" ] || echo "$name 0:1-1 noarch" >> status; done`,
  )
  return box
}

const repositoryCases = [
  ['dnf', 'epel-release', 'exit 1', ['a epel-release', 'htop b']],
  ['dnf', 'pgdg-redhat-repo', 'exit 1', ['a pgdg-redhat-repo', 'htop b']],
  ['dnf', 'site', 'exit 1', ['a site htop b', 'a', 'site', 'htop', 'b']],
  // yum passes over a name that it does not know, if it knows another.
  ['yum', 'site', ':', ['a site htop b', 'htop']],
]

for (const [provider, adder, whenMissing, calls] of repositoryCases) {
  test(`${provider} installs a package from the repository that its neighbour ${adder} adds`, async (t) => {
    const box = withRepository(t, provider, adder, whenMissing)
    const names = ['a', adder, 'htop', 'b']
    const { changed, faults } = await box.apply(names.map((name) => ['package', name, { provider }]))
    assert.deepEqual(
      box.calls(/ -y install /).map((line) => line.split(' install ')[1]),
      calls,
    )
    assert.deepEqual([changed, faults], [names.map((name) => `${name} ensure`), []])
  })
}

function withOthers(t) {
  const box = sandbox(t, 'RedHat')
  box.program(
    'rpm',
    `case "$*" in -qa*) echo 'x 1:1.5-2.el9 x86_64' ;; *whatprovides\\ virtual) echo 'x 1:1.5-2.el9 x86_64' ;; esac`,
  )
  box.program('dnf', `case "$*" in *check-update) printf '\\nx.x86_64\\n     1:1.6-1.el9   base\\n'; exit 100 ;; esac`)
  box.program(
    'pip3',
    `case "$*" in list*) echo Py_Thing==1.0 ;; *9999*) echo '(from versions: 1.0, 1.1, 2.0rc1)' >&2 ;; esac`,
  )
  box.program(
    'gem',
    `case "$*" in *--local) echo 'x (2.0 x86_64-linux, default: 1.0)' ;; *--remote*) echo 'x (2.0)' ;; esac`,
  )
  return box
}

const otherCases = [
  ['x', { ensure: '1.5' }, []],
  ['x.x86_64', { ensure: '1:1.5-2.el9' }, []],
  ['virtual', {}, []],
  ['virtual', { allow_virtual: false }, ['dnf -y install virtual']],
  ['x', { ensure: 'latest' }, ['dnf -y upgrade x']],
  ['x', { ensure: '1.4-1.el9' }, ['dnf -y downgrade x-1.4-1.el9'], ['no-such-version']],
  ['x', { ensure: 'absent' }, ['rpm -e x-1.5-2.el9.x86_64']],
  ['x', { ensure: 'purged' }, ['dnf -y remove x']],
  ['y', { provider: 'rpm', source: '/y.rpm' }, ['rpm -i /y.rpm']],
  ['y', { provider: 'rpm' }, [], ['missing-attribute']],
  ['py-thing[extra]', { provider: 'pip3', ensure: '1.0.0' }, []],
  ['py.thing', { provider: 'pip3', ensure: 'latest' }, ['pip3 install -q --upgrade py.thing']],
  ['y', { provider: 'pip3', ensure: '>=1 <2' }, ['pip3 install -q y>=1,<2'], ['no-such-version']],
  [
    'y',
    { provider: 'pip3', ensure: 'v1', source: 'git+https://host/y' },
    ['pip3 install -q git+https://host/y@v1#egg=y'],
  ],
  ['x', { provider: 'gem', ensure: '~> 1.0' }, []],
  ['x', { provider: 'gem', ensure: 'latest' }, []],
  ['y', { provider: 'gem', source: 'https://host/' }, ['gem install --no-document --source https://host/ y']],
  ['x', { provider: 'gem', ensure: 'absent' }, ['gem uninstall --executables --all x']],
]

for (const [name, attributes, want, faults = []] of otherCases) {
  test(`${name} with ${JSON.stringify(attributes)} on the Red Hat family`, async (t) => {
    const box = withOthers(t)
    const outcome = await box.apply([['package', name, attributes]])
    assert.deepEqual([box.calls(/^(dnf -y|rpm -[eiU]|\w+ (un)?install -|gem install)/), outcome.faults], [want, faults])
  })
}

test('a question to a package manager that fails shows no password of a source', async (t) => {
  const box = withOthers(t)
  box.program('rpm', `[ $1 = -qa ] && echo 'x 1:1.5-2.el9 x86_64'`)
  const wanted = { provider: 'rpm', ensure: 'latest', source: 'https://me:hush@example.com/x.rpm' }
  const { faults, everything } = await box.apply([['package', 'x', wanted]])
  assert.deepEqual(faults, ['command-failed'])
  assert.doesNotMatch(everything, /hush/)
})
