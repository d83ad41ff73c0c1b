// Measures two choices in src/values. Run it with `node --import tsx bench/values.ts`.
import { arithmetic } from '../src/values/arithmetic.ts'
import libraries from '../src/values/libraries.cts'
import { translateDirectly } from '../src/values/regexp-direct.ts'
import { translateGenerally } from '../src/values/regexp.ts'
import { Float, type Value } from '../src/values/value.ts'

function milliseconds(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

const best = (work: () => unknown): number => Math.min(...Array.from({ length: 7 }, () => milliseconds(work)))

const rounds = 500_000
const table = Array.from({ length: 1024 }, (_, index) => `element ${index}`)

/** The alternative: every Integer is a bigint, which leaves `number` free for Floats. */
function addAllBigint(left: bigint | number, right: bigint | number): bigint | number {
  if (typeof left !== 'bigint' || typeof right !== 'bigint') return Number(left) + Number(right)
  const sum = left + right
  if (BigInt.asIntN(64, sum) !== sum) throw new RangeError('overflow')
  return sum
}

function repeat<T>(start: T, step: (value: T, round: number) => T): () => T {
  return () => {
    let value = start
    for (let round = 0; round < rounds; round++) value = step(value, round)
    return value
  }
}

const ours: Value[] = table.map((_, index) => index)
const bigints = table.map((_, index) => BigInt(index))
const ourKeys = new Map(ours.map((key) => [key, 1]))
const bigintKeys = new Map(bigints.map((key) => [key, 1]))
const half = new Float(0.5)

const jobs: Record<string, readonly [ours: () => unknown, allBigint: () => unknown]> = {
  'add Integers': [
    repeat<Value>(0, (sum, round) => arithmetic('+', sum, ours[round & 1023]!)),
    repeat<bigint | number>(0n, (sum, round) => addAllBigint(sum, bigints[round & 1023]!)),
  ],
  'index an array': [
    repeat('', (_, round) => table[Number(ours[round & 1023])]!),
    repeat('', (_, round) => table[Number(bigints[round & 1023])]!),
  ],
  'look up a hash key': [
    repeat(0, (sum, round) => sum + ourKeys.get(ours[round & 1023]!)!),
    repeat(0, (sum, round) => sum + bigintKeys.get(bigints[round & 1023]!)!),
  ],
  'print an Integer': [
    repeat('', (_, round) => String(ours[round & 1023])),
    repeat('', (_, round) => String(bigints[round & 1023])),
  ],
  'add Floats': [
    repeat<Value>(half, (sum) => arithmetic('+', sum, half)),
    repeat<bigint | number>(0.5, (sum) => addAllBigint(sum, 0.5)),
  ],
}

console.log('nanoseconds each      number, boxed Float   all bigint')
for (const [name, pair] of Object.entries(jobs)) {
  const [a, b] = pair.map((work) => ((best(work) * 1e6) / rounds).toFixed(1))
  console.log(name.padEnd(22) + a!.padStart(19) + b!.padStart(13))
}

// Shaped like the patterns of type aliases. Each is made distinct, so that nothing is cached, and timed once,
// as in a cold compile.
const octet = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)'
const shapes = [
  `\\A${octet}(\\.${octet}){3}\\z`,
  '\\A[[:xdigit:]]{1,4}(:[[:xdigit:]]{1,4}){7}(\\/(1[01]\\d|12[0-8]|\\d\\d?))?\\z',
  '^\\/([^\\/\\n]+\\/*)*$',
  '(?i:\\Ahttps?:\\/\\/.*\\z)',
  '^\\s*(\\w+)\\s*=\\s*(.*)$',
]
const patterns = Array.from({ length: 200 }, (_, index) => `${shapes[index % shapes.length]}|x${index}`)
const direct = milliseconds(() => patterns.forEach((source) => translateDirectly(source, true)!.regexp.test('a')))
const loading = milliseconds(libraries.oniguruma)
const general = milliseconds(() => patterns.forEach((source) => translateGenerally(source).test('a')))
console.log(`\n${patterns.length} regular expressions, translated and run once`)
console.log(
  `direct ${direct.toFixed(1)} ms; oniguruma-to-es ${general.toFixed(1)} ms, after ${loading.toFixed(1)} ms to load it`,
)
