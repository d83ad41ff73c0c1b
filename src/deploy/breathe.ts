const sliceMilliseconds = 15
let since = performance.now()

/** A server deploys in the process that answers its agents, so long work lets them have a turn now and then. */
export async function breathe(): Promise<void> {
  if (performance.now() - since < sliceMilliseconds) return
  await new Promise((resolve) => setImmediate(resolve))
  since = performance.now()
}
