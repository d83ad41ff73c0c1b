// The connections and requests in progress: how much they may hold, and how they end when the server stops.
import type { FastifyInstance } from 'fastify'
import type { Socket } from 'node:net'
import { Busy } from './refusal.ts'
import { megabyte } from './requests.ts'

/** The bodies of all requests in progress. One request alone is bound only by its route's limit. */
const mostBodyBytes = 256 * megabyte

export class Traffic {
  requests = 0
  private bodyBytes = 0
  private readonly sockets = new Set<Socket>()
  private whenQuiet: (() => void) | undefined

  constructor(private readonly app: FastifyInstance) {
    app.server.on('connection', (socket: Socket) => {
      this.sockets.add(socket)
      socket.once('close', () => this.sockets.delete(socket))
    })
    app.addHook('onRequest', async (_, reply) => {
      if (this.whenQuiet) {
        reply.header('connection', 'close')
        throw new Busy('the server is stopping', 5)
      }
      this.requests++
      reply.raw.once('close', () => --this.requests === 0 && this.whenQuiet?.())
    })
    // This comes after the routes' own checks, so that those who are refused take up no room.
    app.addHook('preParsing', async ({ headers, routeOptions: { bodyLimit } }, reply) => {
      const size = headers['transfer-encoding'] ? bodyLimit : Number(headers['content-length'] ?? 0)
      if (size === 0 || size > bodyLimit || reply.raw.closed) return
      if (this.bodyBytes > 0 && this.bodyBytes + size > mostBodyBytes) throw new Busy('too much is being uploaded', 5)
      this.bodyBytes += size
      reply.raw.once('close', () => (this.bodyBytes -= size))
    })
  }

  /** Takes no more work, and lets what has begun finish for as long as `patience` is pending. */
  async drain(patience: Promise<unknown>): Promise<void> {
    const quiet = new Promise<void>((resolve) => (this.whenQuiet = resolve))
    this.app.server.close()
    if (this.requests > 0) await Promise.race([quiet, patience])
    for (const socket of this.sockets) socket.destroy()
  }
}
