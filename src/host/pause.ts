/** Timers overflow beyond this, and would fire at once. */
const longestTimer = 2 ** 31 - 1

export const timerMilliseconds = (seconds: number): number => Math.min(seconds * 1000, longestTimer)

/** Waits, but no longer than until the signal. */
export function pause(seconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const wake = (): void => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', wake)
      resolve()
    }
    const timer = setTimeout(wake, timerMilliseconds(seconds))
    signal?.addEventListener('abort', wake)
  })
}

/** `start` is as `performance.now()` counts. */
export const secondsSince = (start: number): number => (performance.now() - start) / 1000
