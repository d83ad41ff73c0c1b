// A server's life: it sets itself up, serves, does its chores, and drains.
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Settings } from '../code/settings/settings.ts'
import { removeStaleCheckouts } from '../deploy/checkout.ts'
import { deploy } from '../deploy/deploy.ts'
import { watchEnvironments, type Watch } from '../deploy/watch.ts'
import { faultsOf, problem } from '../diagnostics/diagnostic.ts'
import { machineName } from '../facts/index.ts'
import { timerMilliseconds } from '../host/pause.ts'
import { answerFleet } from '../store/answers.ts'
import { retentionOf } from '../store/retention.ts'
import { openStoreOf, type Store } from '../store/store.ts'
import { openAuthority } from '../ca/authority.ts'
import { Classifier } from './classifier.ts'
import { Clock } from './clock.ts'
import { CompilePool, type PoolOptions } from './compile/pool.ts'
import { checkMounts } from './files/folder-mounts.ts'
import type { ServerLog } from './log.ts'
import { readReportUrl, ReportForwarder } from './report-forwarder.ts'
import { ServedReleases } from './served-releases.ts'
import type { Services } from './services.ts'
import { Explainer } from './why/explainer.ts'

export interface ServerOptions {
  readonly settings: Settings
  readonly log: ServerLog
  /** Whether to deploy when the environments' files change. */
  readonly watch: boolean
  /** It serves until this is aborted. */
  readonly stop: AbortSignal
}

const firstPruneSeconds = 60
const clockSeconds = 2
const hour = 3600

/** For work whose failure must not stop the server. */
async function attempt(log: ServerLog, work: () => Promise<unknown>): Promise<void> {
  try {
    await work()
  } catch (thrown) {
    for (const fault of faultsOf(thrown)) log.report(fault)
  }
}

async function prepareReleases(
  store: Store,
  releases: ServedReleases,
  { settings, log }: ServerOptions,
): Promise<void> {
  // A server with no code can still enrol nodes, and serves as soon as a deploy succeeds.
  if (!(await store.releases.hasServed())) await attempt(log, () => deploy({ store, settings, log }))
  await attempt(log, () => releases.current(settings.get('environment')))
}

async function prune({ store, settings, log }: Services, clock: Clock): Promise<void> {
  if (clock.mayBeAhead)
    return log.event('notice', 'not-pruned', 'The store is not pruned for a day, in case the clock is far ahead')
  const { reports, releases, files, bytes } = await store.prune(retentionOf(settings))
  await removeStaleCheckouts(store, settings.get('statedir'))
  if (reports + releases.length + files > 0)
    log.event('notice', 'pruned', 'Pruned the store', { reports, releases: releases.length, files, bytes })
}

async function listen(services: Services, { stop }: ServerOptions, watcher: Watch | undefined): Promise<void> {
  const { settings, log, authority, forwarder } = services
  const { app, traffic } = (await import('./app.ts')).buildApp(services)
  const [address, wanted] = [settings.get('bindaddress'), settings.get('serverport')]
  const clock = new Clock(log)
  await clock.compareWith(services.store)
  await app.ready()
  await new Promise<void>((resolve, reject) => {
    app.server.once('error', ({ message }) => reject(problem('cannot-listen', `The server cannot listen: ${message}`)))
    // With no host, Node takes every address of IPv4 and, where the machine has it, of IPv6.
    app.server.listen({ port: wanted, ...(address !== '*' && { host: address }) }, resolve)
  })
  app.server.on('error', ({ message }) => log.event('err', 'connection', message))
  const { port } = app.server.address() as AddressInfo
  log.event('notice', 'listening', `Serving as ${services.certname} on port ${port}`, { port, pid: process.pid })

  const repeat = async (first: number, interval: number, chore: () => Promise<unknown>): Promise<void> => {
    const hasWaited = (seconds: number): Promise<boolean> =>
      sleep(seconds * 1000, true, { signal: stop }).catch(() => false)
    for (let pause = first; await hasWaited(pause); pause = interval) await attempt(log, chore)
  }
  // However short its life, a certificate is looked at several times before it ends.
  const renewalSeconds = Math.min(hour, settings.get('ca_ttl') / 10)
  const renew = async (): Promise<void> => {
    if (await authority.renewOwn()) app.server.setSecureContext(authority.tls)
  }
  // By the new time, the certificate may not have begun or may have ended.
  const watchClock = async (): Promise<unknown> => clock.hasJumped() && renew()
  const chores = Promise.all([
    repeat(renewalSeconds, renewalSeconds, renew),
    repeat(clockSeconds, clockSeconds, watchClock),
    repeat(firstPruneSeconds, hour, () => watchClock().then(() => prune(services, clock))),
  ])
  if (!stop.aborted) await once(stop, 'abort')

  log.event('notice', 'draining', 'Stopping', { requests: traffic.requests })
  const patience = sleep(timerMilliseconds(settings.get('drain_timeout')), undefined, { ref: false })
  await Promise.all([traffic.drain(patience), watcher?.close(), chores])
  await forwarder?.close(patience)
}

export async function serve(options: ServerOptions): Promise<void> {
  const { settings, log } = options
  const statedir = settings.get('statedir')
  const certname = settings.get('certname') || machineName()
  const classifier = new Classifier(settings)
  const reportUrl = readReportUrl(settings.get('reporturl'))
  checkMounts(settings.get('fileserverconfig'), log)

  const store = await openStoreOf(settings)
  const forWorkers: PoolOptions = { settings, log, answer: (question) => answerFleet(store, settings, question) }
  const [pool, explainer] = [new CompilePool(forWorkers), new Explainer(forWorkers)]
  const releases = new ServedReleases(store, statedir, log, () => [pool, explainer].forEach((each) => each.renew()))
  // The CA's key is made on another thread, and a worker boots, while this thread deploys and loads its libraries.
  const opening = openAuthority({ store, settings, log, certname })
  // It looks before the first deploy does, so that no change falls between the two.
  const watcher = options.watch ? watchEnvironments({ store, settings, log }) : undefined
  const preparing = Promise.resolve(watcher?.started)
    .then(() => prepareReleases(store, releases, options))
    .then(() => import('./app.ts'))
    .then(() => import('./metrics.ts'))
  try {
    const [authority, { Metrics }] = await Promise.all([opening, preparing])
    const metrics = new Metrics(pool)
    const forwarder = reportUrl && new ReportForwarder(reportUrl, log, metrics, authority)
    await listen(
      { certname, settings, log, metrics, store, authority, releases, classifier, pool, explainer, forwarder },
      options,
      watcher,
    )
  } finally {
    await Promise.allSettled([opening, preparing, pool.close(), explainer.close(), watcher?.close()])
    await store.close()
  }
  log.event('notice', 'stopped', 'Stopped')
}
