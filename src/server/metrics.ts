// What Prometheus reads. No label holds a name that a client chose, so the number of series is fixed.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { CompilePool } from './compile/pool.ts'

export class Metrics {
  readonly registry = new Registry()
  readonly requests = this.counter('http_requests_total', 'Requests answered.', ['route', 'status'])
  readonly requestSeconds = this.histogram('http_request_duration_seconds', 'Time to answer a request.', ['route'])
  readonly compiles = this.counter('compiles_total', 'Catalogs compiled, or failed.', ['outcome'])
  readonly compileSeconds = this.histogram('compile_duration_seconds', 'Time in a compile worker.', [])
  readonly reports = this.counter('reports_total', "Reports stored, by the run's status.", ['status', 'catalog'])
  readonly forwarded = this.counter('reports_forwarded_total', 'Reports passed on to reporturl.', ['outcome'])

  constructor(pool: CompilePool) {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 })
    this.gauge('compiles_running', 'Compiles in a worker now.', () => pool.busy)
    this.gauge('compiles_waiting', 'Compiles waiting for a worker.', () => pool.waiting)
  }

  gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ name: `bunraku_${name}`, help, registers: [], collect: () => gauge.set(read()) })
    this.registry.registerMetric(gauge)
  }

  private counter(name: string, help: string, labelNames: readonly string[]): Counter {
    return new Counter({ name: `bunraku_${name}`, help, labelNames, registers: [this.registry] })
  }

  private histogram(name: string, help: string, labelNames: readonly string[]): Histogram {
    const buckets = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60]
    return new Histogram({ name: `bunraku_${name}`, help, labelNames, buckets, registers: [this.registry] })
  }
}
