import { integer, type Integer } from './value.ts'

const stateSize = 624

/** The Mersenne Twister, seeded and drawn from exactly as Ruby's `Random.new(seed)` is. */
export class RubyRandom {
  private readonly state = new Uint32Array(stateSize)
  private position = 0

  constructor(seed: bigint) {
    const key: number[] = []
    for (let rest = seed; rest > 0n; rest >>= 32n) key.push(Number(BigInt.asUintN(32, rest)))
    const { state } = this
    const mixed = (at: number, factor: number): number => Math.imul(state[at - 1]! ^ (state[at - 1]! >>> 30), factor)
    state[0] = key.length > 1 ? 19_650_218 : (key[0] ?? 0)
    for (let at = 1; at < stateSize; at++) state[at] = mixed(at, 1_812_433_253) + at
    if (key.length <= 1) return
    let at = 1
    const stir = (factor: number, addend: number): void => {
      state[at] = (state[at]! ^ mixed(at, factor)) + addend
      if (++at === stateSize) [state[0], at] = [state[stateSize - 1]!, 1]
    }
    for (let round = 0; round < stateSize; round++) stir(1_664_525, key[round % key.length]! + (round % key.length))
    for (let round = 1; round < stateSize; round++) stir(1_566_083_941, -at)
    state[0] = 0x8000_0000
  }

  /** From 0 up to, but not including, a positive `limit`. */
  below(limit: bigint): Integer {
    const largest = limit - 1n
    if (largest === 0n) return 0
    const bits = largest.toString(2).length
    // Words are drawn from the highest down, and a draw starts again as soon as it is too large.
    for (let value = 0n, word = 0; ;) {
      if (word === 0) [value, word] = [0n, Math.ceil(bits / 32)]
      value = BigInt.asUintN(bits, value | (BigInt(this.next()) << BigInt(--word * 32)))
      if (value > largest) word = 0
      else if (word === 0) return integer(value)
    }
  }

  private next(): number {
    const { state, position } = this
    this.position = (position + 1) % stateSize
    const joined = (state[position]! & 0x8000_0000) | (state[this.position]! & 0x7fff_ffff)
    let word = state[(position + 397) % stateSize]! ^ (joined >>> 1) ^ (joined & 1 ? 0x9908_b0df : 0)
    state[position] = word
    word ^= word >>> 11
    word ^= (word << 7) & 0x9d2c_5680
    word ^= (word << 15) & 0xefc6_0000
    return (word ^ (word >>> 18)) >>> 0
  }
}
