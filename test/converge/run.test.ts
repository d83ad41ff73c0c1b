import assert from 'node:assert/strict'
import { test } from 'node:test'
import { probedNot, probedText } from '../../src/catalog/probed.ts'
import { exitCodeOf } from '../../src/catalog/report.ts'
import { Deferred } from '../../src/values/deferred.ts'
import { Sensitive } from '../../src/values/value.ts'
import { memoryLedger, run } from './stand-ins.ts'

const listens = { is: 'same', answers: true }
const broken = { is: 'broken' }
const abort = { evaluation: { onError: 'abort' } }
const probed = (key) => new Deferred('probed', [key])
const port = [{ name: '$port' }]
const [A, B, C] = ['Class[A]', 'Class[B]', 'Class[C]']
const callFunction = (name, [text]) => (name === 'upcase' ? text.toUpperCase() : null)

// prettier-ignore
const cases = [
  ['a resource that waits runs as soon as it is free', { a: { require: 'c' }, b: {}, c: {}, d: {} }, 'b c a d', 2],
  ['an alias and a name find their resource', { a: { require: ['x', 'y'] }, b: { alias: 'x' }, c: { name: 'y' } }, 'b c a', 2],
  ['a relationship reaches all of a class', { [A]: { require: B }, a: { in: A }, [B]: {}, b: { in: B }, c: { in: B } }, 'b c a', 2],
  ['an empty class passes order on, but no refresh', { b: { ...listens, is: 'changed', subscribe: A }, [A]: {}, a: { notify: A } }, 'a b', 2],
  ['an automatic relationship yields to a written one', { a: { auto: ['b', 'c'], before: 'b' }, b: {}, c: {} }, 'c a b', 2],
  ['many changes give one refresh, which passes on', { z: { ...listens, subscribe: 'y' }, y: listens, a: { notify: 'y' }, b: { notify: 'y' } }, 'a b ~y ~z', 2],
  ['a refresh leaves one class and enters another', { [A]: { notify: B }, a: { in: A }, [B]: {}, y: { ...listens, in: B } }, 'a ~y', 2],
  ['a refresh with nothing to do passes on', { a: { notify: 'y' }, y: { ...listens, answers: 'idly', notify: 'z' }, z: listens }, 'a ~y ~z', 2],
  ['a resource that cannot refresh passes nothing on', { a: { notify: 'b' }, b: { is: 'same', notify: 'y' }, y: listens }, 'a', 2],
  ['a failure skips its dependents alone', { a: broken, b: { require: 'a' }, c: { require: 'b' }, d: {} }, 'a d', 6],
  ['a failed refresh skips dependents', { a: { notify: 'y' }, y: { ...listens, answers: 'badly' }, c: { require: 'y' } }, 'a ~y', 6],
  ['a failure passes through what the tags left out', { a: { ...broken, tags: ['t'] }, b: { require: 'a' }, c: { require: 'b', tags: ['t'] } }, 'a', 4, { tags: ['T'] }],
  ['skip_tags outweighs tags', { a: { tags: ['t', 'u'] }, b: { tags: ['t'] }, c: {} }, 'b', 2, { tags: ['t'], skipTags: ['x, u'] }],
  ['noop holds back changes and refreshes', { a: { notify: 'y' }, y: listens }, '', 0, { noop: true }],
  ['noop => false outweighs the run', { a: { noop: false, notify: ['y', 'z'] }, y: listens, z: { ...listens, noop: 'false' } }, 'a ~z', 2, { noop: true }],
  ['a schedule does not block dependents', { a: { schedule: 'never' }, b: { require: 'a', schedule: 'daily' } }, 'b', 2],
  ['what is generated follows its parent', { a: { generates: () => ({ g: {}, h: { before: 'g' } }) }, b: {} }, 'a h g b', 2],
  ['what is generated has its parent\'s noop', { a: { noop: true, generates: () => ({ g: {} }) } }, '', 0],
  ['an invalid generated resource fails its parent', { a: { generates: () => ({ g: { is: 'invalid' } }) }, b: {} }, 'b', 6],
  ['dependents hear of an expansion', { y: { ...listens, subscribe: 'a' }, a: { is: 'same', expands: () => ({ e: {}, f: {} }) }, b: {} }, 'e f ~y b', 2],
  ['a failed expansion stops dependents', { a: { expands: () => ({ e: broken, f: {} }) }, b: { require: 'a' } }, 'a e f', 6],
  ['an expansion cannot make a cycle', { a: { expands: () => ({ c: {} }) }, b: { require: 'a' }, c: { require: 'b' } }, 'a b c', 2],
  ['a parameter may be set before its turn', { a: { then: ({ catalog }) => catalog.setParameter(catalog.find('Step', 'b'), 'text', 'x') }, b: {} }, 'a b=x', 2],
  ['an unsuitable resource is tried again at the end', { a: { needs: 'c' }, b: { require: 'a' }, c: {} }, 'c a b', 2],
  ['one that stays unsuitable fails', { a: { needs: 'z' }, b: { require: 'a' }, c: {} }, 'c', 6],
  ['neighbours end at another type', { a: { batches: true }, [A]: {}, b: { in: A }, 'Other[c]': {}, d: {} }, 'a+b b c d', 2],
  ['neighbours end at a dependent', { a: { batches: true }, b: {}, c: { require: 'a' }, d: {} }, 'a+b b c d', 2],
  ['neighbours end at what a change would set free', { 'Other[x]': { require: 'a' }, a: { batches: true }, b: {} }, 'a x b', 2],
  ['neighbours end at noop', { a: { batches: true }, b: { noop: true }, c: {} }, 'a c', 2],

  ['lower ranks go first', { a: {}, [A]: { evaluation: { rank: -1 } }, b: { in: A }, c: { in: A, evaluation: { rank: 1 } }, d: {} }, 'b a d c', 2],
  ['the lower of two equally near ranks wins', { a: {}, [A]: { evaluation: { rank: 5 } }, [B]: { evaluation: { rank: -5 } }, [C]: { in: [A, B] }, c: { in: C } }, 'c a', 2],
  ['abort skips the rest of its container, and its dependents', { [A]: abort, a: { ...broken, in: A }, b: { in: A }, c: {}, d: { require: A } }, 'a c', 6],
  ['a nearer continue outweighs abort', { [A]: abort, [B]: { in: A, evaluation: { onError: 'continue' } }, a: { ...broken, in: B }, b: { in: A } }, 'a b', 6],
  ['an aborted container aborts one around it that says so', { [A]: abort, [B]: { ...abort, in: A }, a: { ...broken, in: B }, b: { in: A }, c: {} }, 'a c', 6],
  ['abort at top scope stops all', { a: {}, b: broken, [A]: {}, c: { in: A } }, 'a b', 6, abort],
  ['apply_if leaves a container alone, and its dependents run', { [A]: { applyIf: false }, a: { in: A }, b: { require: A } }, 'b', 2],
  ['an unresolved value skips, and is no failure', { a: { unresolved: port }, b: { require: 'a' }, c: {} }, 'c', 2],
  ['a mark with fail and abort stops its container from the start', { [A]: { evaluation: { onError: 'abort', onUnresolved: 'fail' } }, a: { in: A }, b: { in: A, unresolved: port }, c: {} }, 'c', 6],
  ['what a marked resource says is not held against it', { a: { unresolved: port, name: '', require: 'gone', noop: '' }, b: { unresolved: port, name: '' }, c: {} }, 'c', 2],
  ['a marked container fails', { 'Define[d]': { unresolved: port, evaluation: { onUnresolved: 'fail' } }, b: { require: 'Define[d]' } }, '', 4],
  ['a reader waits for the probe that it names', { a: { text: probedText(['<', new Deferred('upcase', [probed('p.x.k')])]) }, 'Probe[p]': { prints: '=x[k]=v' } }, 'a=<V', 2, { callFunction }],
  ['a probe is no change, and runs under noop', { 'Probe[p]': { prints: '+on' }, a: { noop: false, applyIf: probed('p.on') }, b: { applyIf: probedNot(probed('p.on')) } }, 'a', 2, { noop: true }],
  ['another context waits for earlier probes', { 'Probe[p]': { prints: '^context=c\n=x=1', require: 'b' }, a: { text: probed('c.x') }, b: {} }, 'b a=1', 2],
  ['an unpublished value skips', { 'Probe[p]': { prints: '' }, a: { text: probed('p.x') }, b: { require: 'a' } }, '', 0],
  ['an unpublished value may fail', { 'Probe[p]': { prints: '' }, a: { text: probed('p.x'), evaluation: { onUnresolved: 'fail' } } }, '', 4],
  ['a probed value is validated at its turn', { 'Probe[p]': { prints: '=x=invalid' }, a: { is: probed('p.x') } }, '', 4],
  ['a probed apply_if holds for a whole class', { 'Probe[p]': { prints: '-on' }, [A]: { applyIf: probed('p.on') }, a: { in: A }, b: {} }, 'b', 2],
  ['a deferred call that gives undef sets nothing', { a: { text: new Deferred('upcase', ['x']) }, b: { text: new Deferred('none', []) } }, 'a=X b', 2, { callFunction }],
]

for (const [name, declarations, trace, exit, options] of cases) {
  test(name, async () => {
    const result = await run(declarations, options)
    assert.deepEqual([result.faults, result.trace, exitCodeOf(result.report, { detailed: true })], [[], trace, exit])
  })
}

// prettier-ignore
const debts = [
  ['a delivered refresh', { a: { notify: 'y' }, y: listens }, []],
  ['a refresh that failed', { a: { notify: 'y' }, y: { ...listens, answers: 'badly' } }, []],
  ['a change that failed', { a: { ...broken, notify: 'y' }, y: listens }, []],
  ['a subscriber that is noop', { a: { notify: 'y' }, y: { ...listens, noop: true } }, []],
  ['a skipped subscriber', { a: { notify: A }, b: broken, [A]: { require: 'b' }, y: { ...listens, in: A }, c: { in: A } }, ['Step[y]']],
  ['a subscriber that the tags left out', { a: { notify: 'y', tags: ['t'] }, y: listens }, ['Step[y]'], { tags: ['t'] }],
  ['a class that the tags left out', { a: { notify: A, tags: ['t'] }, [A]: {}, y: { ...listens, in: A, tags: ['t'] } }, ['Step[y]'], { tags: ['t'] }],
]

for (const [name, declarations, owed, options] of debts) {
  test(`${name} leaves ${owed.length > 0 ? 'a' : 'no'} refresh owed`, async () => {
    const ledger = memoryLedger()
    await run(declarations, { ledger, ...options })
    assert.deepEqual([...ledger.debts.keys()], owed)
  })
}

test('an owed refresh outlasts a noop run, and is then delivered once', async () => {
  const ledger = memoryLedger(new Map([['Step[y]', 'File[/x]']]))
  const site = { y: { ...listens, notify: 'z' }, z: listens }
  const dry = await run(site, { ledger, noop: true })
  assert.equal(exitCodeOf(dry.report, { failOnDrift: true }), 2)
  const traces = [dry.trace, (await run(site, { ledger })).trace, (await run(site, { ledger })).trace]
  assert.deepEqual(traces, ['', '~y ~z', ''])
})

test('a signal ends the run after the current resource, with its refresh owed', async () => {
  const [ledger, stop] = [memoryLedger(), new AbortController()]
  const { trace, report } = await run(
    { a: { then: () => stop.abort(), notify: 'y' }, b: {}, y: listens },
    { ledger, signal: stop.signal },
  )
  assert.deepEqual([trace, report.completed, [...ledger.debts.keys()]], ['a', false, ['Step[y]']])
})

test('messages name the cause of a refresh and of a skip', async () => {
  const { log } = await run({
    a: { notify: 'y' },
    b: { notify: 'y' },
    y: listens,
    c: broken,
    d: { require: 'c' },
    e: { require: 'd' },
  })
  const said = (source) => log.entries.find((entry) => entry.source === source).message
  assert.equal(said('Step[y]'), 'refreshed because Step[a] and Step[b] changed')
  assert.equal(said('Step[e]'), 'skipped because Step[c] failed')
})

test('a secret that a provider repeats reaches neither the log nor the report', async () => {
  const { log, report } = await run({ a: { ...broken, text: new Sensitive('hunter22') } })
  assert.match(log.diagnostics[0].message, /it broke on \[redacted\]/)
  assert.doesNotMatch(JSON.stringify([log, report]), /hunter22/)
})

test('a secret that is a plain string is masked, and so is the value that it replaces', async () => {
  const mask = (text) => text.replaceAll('hunter22', '[redacted]')
  const { log, report } = await run({ 'login hunter22': {}, a: { text: 'password=hunter22' } }, { mask })
  assert.equal(log.entries[1].message, "changed from '[redacted]' to '[redacted]'")
  assert.doesNotMatch(JSON.stringify([log, report]), /hunter22/)
})

test("a probe's inventory is in the report", async () => {
  const prints = '=before=0\n^meta=inventory,attribute_name=DNS\n=ns[a]=1\n@more= { "2", "3" }\n^meta=other\n=after=4'
  const { report } = await run({ 'Probe[p]': { prints } })
  assert.deepEqual([...report.inventory], [['DNS', ['1', '2', '3']]])
})
