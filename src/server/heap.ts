// V8's defaults suit a program that computes, and has the machine to itself. The server's main process mostly waits,
// and what it makes for a request is soon garbage. These flags are of those that V8 still reads once it has started.
import { setFlagsFromString } from 'node:v8'

const [major, minor] = process.versions.v8.split('.').map(Number) as [number, number]

/** A V8 that does not know a flag complains of it, so each is given only to versions that are known to have it. */
export function keepHeapSmall(): void {
  if (major > 13) return
  // The young generation would grow to 32 MB or more.
  setFlagsFromString('--semi-space-growth-factor=1')
  // The old one would grow to four times what is alive, and hold TLS's and SQLite's own memory with its garbage.
  setFlagsFromString('--heap-growing-percent=50')
  // At 16 times the usual wait, only hot code is optimised. Each thread that optimises keeps megabytes afterwards.
  if (major === 11 && minor === 3) setFlagsFromString('--interrupt-budget=1081344')
}
