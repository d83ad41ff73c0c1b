/** A cache that keeps the entries that were used last. */
export class Recent<Value> {
  private readonly entries = new Map<string, Promise<Value>>()

  constructor(private readonly capacity: number) {}

  /** The value of a key. Callers that ask while it is being made share it, and a failure is not kept. */
  get(key: string, make: () => Promise<Value>): Promise<Value> {
    let value = this.entries.get(key)
    if (value) this.entries.delete(key)
    else (value = make()).catch(() => this.forget(key))
    this.entries.set(key, value)
    if (this.entries.size > this.capacity) this.forget(this.entries.keys().next().value!)
    return value
  }

  /** The least recently used is first. */
  keys(): string[] {
    return [...this.entries.keys()]
  }

  forget(key: string): void {
    this.entries.delete(key)
  }
}
