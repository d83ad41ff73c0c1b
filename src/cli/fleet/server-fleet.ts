// A fleet as a server tells of it, over its HTTP API.
import { complaintOf, type Reply, type Request } from '../../agent/connection.ts'
import type { Settings } from '../../code/settings/settings.ts'
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { error, problem, Problem, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import type { Log } from '../../diagnostics/log.ts'
import { addressText } from '../../host/proxy.ts'
import { parseQuery } from '../../inventory/query/parse.ts'
import { apiPrefix, largestPage } from '../../server/api/shapes.ts'
import type { View } from '../../store/search/tables.ts'
import type { CompilableNode, FleetSource, NodeFilter, NodeSummary, Page, Paging } from '../../store/views/fleet.ts'
import { hashIn } from '../../store/views/hash-in.ts'
import { unknownNode } from '../../store/views/shown-node.ts'
import { toJson } from '../../values/json.ts'
import type { Value } from '../../values/value.ts'
import { connectAsOperator, type OperatorConnection } from './operator-connection.ts'

/** The faults that the server found with a request, under their own codes. */
function faultsIn({ text, headers }: Reply): Diagnostic[] {
  if (!headers['content-type']?.startsWith('application/json')) return []
  const { errors = [] } = JSON.parse(text) as { errors?: readonly Diagnostic[] }
  return errors.map(({ code, message, help }) => error(code, message, undefined, { help }))
}

async function allPages<Node>(
  { offset = 0, limit = Infinity }: Paging,
  fetch: (paging: { offset: number; limit: number }) => Promise<Page<Node>>,
): Promise<Page<Node>> {
  const nodes: Node[] = []
  for (;;) {
    const page = await fetch({ offset: offset + nodes.length, limit: Math.min(limit - nodes.length, largestPage) })
    nodes.push(...page.nodes)
    if (page.nodes.length === 0 || nodes.length >= Math.min(limit, page.total - offset))
      return { total: page.total, nodes }
  }
}

export class ServerFleet implements FleetSource {
  private readonly operator: OperatorConnection

  constructor(settings: Settings, log: Log) {
    this.operator = connectAsOperator(settings, log)
  }

  async search(view: View, query: string, paging: Paging = {}): Promise<Page<string>> {
    // Here a fault can be shown at its place in the query.
    parseQuery(query)
    return allPages(paging, async (page) => {
      const found = hashIn(await this.ask(withBody('/search', { view, query, ...page })))
      return { total: found.get('total') as number, nodes: (found.get('nodes') as readonly Value[]).map(toJson) }
    })
  }

  list({ state, status, ...paging }: NodeFilter = {}): Promise<Page<NodeSummary>> {
    return allPages(paging, async (page) =>
      JSON.parse(await this.ask({ path: '/nodes', query: { state, status, ...page } })),
    )
  }

  async show(name: string): Promise<string> {
    return this.ask({ path: nodePath(name) })
  }

  async compilable(): Promise<CompilableNode[]> {
    return (JSON.parse(await this.ask({ path: '/active-nodes' })) as { nodes: CompilableNode[] }).nodes
  }

  async facts(name: string): Promise<string | undefined> {
    try {
      return await this.ask({ path: `${nodePath(name)}/facts` })
    } catch (thrown) {
      if (thrown instanceof Problem && thrown.diagnostics[0]!.code === 'no-facts') return undefined
      throw thrown
    }
  }

  answer(question: FleetQuestion): Promise<string> {
    return this.ask(withBody('/questions', question))
  }

  async deactivate(name: string): Promise<void> {
    await this.ask({ method: 'PUT', path: `${nodePath(name)}/deactivation` })
  }

  async close(): Promise<void> {
    this.operator.connection.close()
  }

  private async ask(request: Request): Promise<string> {
    const { connection, headers } = this.operator
    const path = apiPrefix + request.path
    const reply = await connection.ask({ ...request, path, headers: { ...request.headers, ...headers } })
    const server = addressText(connection.address)
    if (!connection.isBunraku) throw problem('server-refused', `${server} is not a bunraku server`)
    if (reply.status < 300) return reply.text
    const faults = faultsIn(reply)
    if (faults.length > 0) throw new Problem(faults)
    throw problem('server-refused', `${server} refused the request (${reply.status}): ${complaintOf(reply)}`)
  }
}

/** A slash in a name would lead to another route. */
function nodePath(name: string): string {
  if (name.includes('/')) throw unknownNode('store', name, [])
  return `/nodes/${name}`
}

function withBody(path: string, body: object): Request {
  return { method: 'POST', path, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
}
