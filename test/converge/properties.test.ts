// The engine against a slow and obvious model, on random graphs with containers.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { memoryLedger, run } from './stand-ins.ts'

const size = 9
const index = fc.nat(size - 1)
const sites = fc.record({
  nodes: fc.array(
    fc.record({
      kind: fc.constantFrom('class', 'changed', 'changed', 'same', 'same', 'broken'),
      parent: index,
      rank: fc.integer({ min: -1, max: 1 }),
    }),
    { minLength: size, maxLength: size },
  ),
  arrows: fc.array(fc.tuple(index, index, fc.boolean()), { maxLength: 6 }),
})

function build({ nodes, arrows }) {
  const all = nodes.map((_, n) => n)
  const isClass = (n) => nodes[n].kind === 'class'
  const parent = (n) => (nodes[n].parent < n && isClass(nodes[n].parent) ? nodes[n].parent : undefined)
  const name = (n) => (isClass(n) ? `Class[C${n}]` : `${n}`)
  const declarations = all.map((n) => {
    const targets = (refreshes) =>
      arrows.filter(([from, , kind]) => from === n && kind === refreshes).map(([, to]) => name(to))
    const own = isClass(n) ? {} : { is: nodes[n].kind, answers: true, evaluation: { rank: nodes[n].rank } }
    return [
      name(n),
      { ...own, before: targets(false), notify: targets(true), in: parent(n) === undefined ? [] : name(parent(n)) },
    ]
  })
  const within = (outer, n) => n !== undefined && (n === outer || within(outer, parent(n)))
  // Each node has a beginning (2n) and an end (2n + 1); `before` is the transitive closure.
  const before = Array.from({ length: 2 * size }, () => Array(2 * size).fill(false))
  for (const n of all) before[2 * n][2 * n + 1] = true
  for (const n of all)
    if (parent(n) !== undefined) before[2 * parent(n)][2 * n] = before[2 * n + 1][2 * parent(n) + 1] = true
  for (const [from, to] of arrows) before[2 * from + 1][2 * to] = true
  for (const via of before.keys())
    for (const row of before) if (row[via]) before[via].forEach((yes, to) => (row[to] ||= yes))
  return {
    declarations,
    leaves: all.filter((n) => !isClass(n)),
    cyclic: before.some((row, n) => row[n]),
    precedes: (a, b) => before[2 * a + 1][2 * b],
    notifies: (a, b) => arrows.some(([from, to, refreshes]) => refreshes && within(from, a) && within(to, b)),
  }
}

test('order, skipping, refreshes and debts agree with the model', () =>
  fc.assert(
    fc.asyncProperty(sites, async (site) => {
      const { declarations, leaves, cyclic, precedes, notifies } = build(site)
      const ledger = memoryLedger()
      const { faults, trace, report } = await run(declarations, { ledger })
      assert.equal(faults.length > 0, cyclic)
      if (cyclic) return assert.equal(trace, '')

      const order = report.resources.map(({ title }) => Number(title))
      assert.deepEqual(order.toSorted(), leaves)
      const [expected, owed, changed, stopped] = [[], [], [], []]
      order.forEach((n, position) => {
        const free = order.slice(position).filter((m) => !order.slice(position).some((other) => precedes(other, m)))
        const { kind, rank } = site.nodes[n]
        assert.ok(free.includes(n))
        if (leaves.some((m) => site.nodes[m].rank !== 0)) {
          assert.ok(free.every((m) => site.nodes[m].rank > rank || (site.nodes[m].rank === rank && m >= n)))
        }
        const notified = changed.some((m) => notifies(m, n))
        if (stopped.some((m) => precedes(m, n))) return notified && owed.push(`Step[${n}]`)
        if (kind !== 'same') expected.push(n)
        if (notified) expected.push(`~${n}`)
        if (kind === 'changed' || notified) changed.push(n)
        if (kind === 'broken') stopped.push(n)
      })
      assert.equal(trace, expected.join(' '))
      assert.deepEqual([...ledger.debts.keys()].sort(), owed.sort())
    }),
    { seed: 20_261_225, numRuns: 1500 },
  ))
