// The connections and requests in progress: how much they may hold, and how they end when the server stops.
import type { FastifyInstance, FastifyReply } from 'fastify'
import type { Socket } from 'node:net'
import { Busy } from './refusal.ts'
import { megabyte } from './requests.ts'

/** The bodies of all nodes' requests in progress. One request alone is bound only by its route's limit. */
const mostBodyBytes = 256 * megabyte

export class Traffic {
  requests = 0
  private bodyBytes = 0
  private readonly sockets = new Set<Socket>()
  private readonly unfinished = new WeakMap<Socket, Set<() => void>>()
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
      this.atEnd(reply, () => --this.requests === 0 && this.whenQuiet?.())
    })
    // This comes after the routes' own checks, and leaves strangers out, so that only nodes take up room.
    app.addHook('preParsing', async ({ client, headers, routeOptions: { bodyLimit } }, reply) => {
      const size = headers['transfer-encoding'] ? bodyLimit : Number(headers['content-length'] ?? 0)
      if (!client || size === 0 || size > bodyLimit) return
      if (this.bodyBytes > 0 && this.bodyBytes + size > mostBodyBytes) throw new Busy('too much is being uploaded', 5)
      this.bodyBytes += size
      this.atEnd(reply, () => (this.bodyBytes -= size))
    })
  }

  /** Takes no more work, and lets what has begun finish for as long as `patience` is pending. */
  async drain(patience: Promise<unknown>): Promise<void> {
    const quiet = new Promise<void>((resolve) => (this.whenQuiet = resolve))
    this.app.server.close()
    if (this.requests > 0) await Promise.race([quiet, patience])
    for (const socket of this.sockets) socket.destroy()
  }

  /** A reply that waits behind another on its connection is never told that the connection has closed. */
  private atEnd(reply: FastifyReply, act: () => void): void {
    const { socket } = reply.request.raw
    if (socket.destroyed) return act()
    const waiting = this.unfinished.get(socket) ?? new Set()
    if (!this.unfinished.has(socket)) socket.once('close', () => waiting.forEach((each) => each()))
    const end = (): void => void (waiting.delete(end) && act())
    this.unfinished.set(socket, waiting.add(end))
    reply.raw.once('close', end)
  }
}
