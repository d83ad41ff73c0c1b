/** Tests names against shell patterns, which know `*`, `?` and `[...]` and nothing else. */
export async function nameMatcher(patterns: readonly string[], dot: boolean): Promise<(name: string) => boolean> {
  const usable = patterns.filter(Boolean).map((pattern) => pattern.replace(/\\.|[()|"]/g, (s) => `\\${s.at(-1)}`))
  if (usable.length === 0) return () => false
  const { default: picomatch } = await import('picomatch')
  const matches = picomatch(usable, { dot, posix: true, nobrace: true, noextglob: true, nonegate: true })
  return (name) => matches(name)
}
