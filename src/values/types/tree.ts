import { Hash } from '../hash.ts'
import { isArray, type Value } from '../value.ts'
import { ArrayType, HashType } from './collections.ts'
import { PlainType, type Type } from './type.ts'
import { VariantType } from './unions.ts'

/** Leaves, and arrays and hashes of them to any depth. */
export class TreeType extends PlainType {
  readonly branches: VariantType
  /** A tree fits a type that takes its leaves and its branches. Meeting the question again within it means yes. */
  private readonly fitting = new Set<Type>()

  constructor(
    name: string,
    key: Type,
    isLeaf: (value: Value) => boolean,
    private readonly leaves: readonly Type[],
  ) {
    const has = (value: Value): boolean => {
      if (isArray(value)) return value.every(has)
      if (!(value instanceof Hash)) return isLeaf(value)
      for (const [name, element] of value) if (!key.has(name) || !has(element)) return false
      return true
    }
    super(name, has)
    this.branches = new VariantType([new HashType(key, this), new ArrayType(this)])
  }

  override admits(other: Type): boolean {
    return other === this || this.leaves.some((leaf) => leaf.accepts(other)) || this.branches.accepts(other)
  }

  override fitsIn(target: Type): boolean {
    if (this.fitting.has(target)) return true
    this.fitting.add(target)
    try {
      return this.leaves.every((leaf) => target.accepts(leaf)) && target.accepts(this.branches)
    } finally {
      this.fitting.delete(target)
    }
  }
}
