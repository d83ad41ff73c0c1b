// The API's routes that take a query: search, and all that a compile may ask.
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { readsParameters } from '../../store/pql/answer.ts'
import type { View } from '../../store/search/tables.ts'
import type { FleetSource, Paging } from '../../store/views/fleet.ts'
import { readPath } from '../../store/views/node-paths.ts'
import { checkRight } from './operators.ts'
import { route } from './route.ts'
import * as shapes from './shapes.ts'

interface Search extends Paging {
  readonly view: View
  readonly query: string
}

interface SearchOfBoth extends Paging {
  readonly query: string
  readonly show?: readonly string[]
  readonly only?: 'differing'
}

const { boolean, chefQuery, integer, listOf, object, only, text } = shapes

const search = only({ query: chefQuery, 'view?': { ...shapes.view, default: 'intended' }, ...shapes.paging })
const found = shapes.pageOfNodes({ anyOf: [shapes.convergedNode, shapes.intendedNode] })

const comparedNode = shapes.named('ComparedNode', {
  name: shapes.nodeName,
  in_intended: boolean('Whether it matches in that view.'),
  in_converged: boolean('Whether it matches in that view.'),
  summary: shapes.nodeSummary,
  'values?': listOf(
    object({ 'intended?': text('As JSON.'), 'converged?': text('As JSON.') }),
    'One for each of `show`. A view that has no such value is left out.',
  ),
})

const kind = (word: string): shapes.Shape => ({ const: word })

const question = {
  type: 'object',
  discriminator: { propertyName: 'kind' },
  required: ['kind'],
  oneOf: [
    only({ kind: kind('nodes'), view: shapes.view, query: chefQuery }),
    only({
      kind: kind('pql'),
      query: text('In PQL.'),
      'notes?': boolean('Adds a last item with `missed_parameters`, if secret ones were taken as not set.'),
    }),
    only({
      kind: kind('exported'),
      type: text('Of the resources.'),
      asker: text('The node whose own exports are left out.'),
      'mentions?': listOf(text(), 'Words in lower case, all of which a resource must hold.'),
    }),
  ],
}

async function answerSearch({ view, query, ...paging }: Search, fleet: FleetSource): Promise<string> {
  const { total, nodes } = await fleet.search(view, query, paging)
  return `{"total":${total},"nodes":[${nodes.join(',')}]}`
}

export const questionRoutes = [
  route<{ Querystring: Search }>(
    'GET /search',
    { id: 'search', summary: 'The nodes of one view that match a query', querystring: search, answer: found },
    ({ query }, { fleet }) => answerSearch(query, fleet),
  ),

  route<{ Body: Search }>(
    'POST /search',
    { id: 'searchAtLength', summary: 'A search whose query is too long for a URL', body: search, answer: found },
    ({ body }, { fleet }) => answerSearch(body, fleet),
  ),

  route<{ Querystring: SearchOfBoth }>(
    'GET /search/both',
    {
      id: 'searchBoth',
      summary: 'The nodes that match a query in either view',
      querystring: only({
        query: chefQuery,
        'show?': { ...listOf(text(), 'Paths of values, such as `nginx.port` or `facts.os.family`.'), maxItems: 20 },
        'only?': shapes.oneOfWords(['differing'], 'Keep the nodes that match in one view alone.'),
        ...shapes.paging,
      }),
      answer: object({
        total: integer('On all pages.'),
        intended_total: integer('How many match in that view.'),
        converged_total: integer('How many match in that view.'),
        nodes: listOf(comparedNode),
      }),
    },
    ({ query: { query, show, only: kept, ...paging } }, { store, fleet }) =>
      store.views.searchBoth(query, fleet.silences, {
        ...paging,
        paths: show?.map(readPath),
        onlyDiffering: kept === 'differing',
      }),
  ),

  route<{ Body: FleetQuestion }>(
    'POST /questions',
    {
      id: 'ask',
      summary: 'What a compile would be told',
      description: "Exported resources, and PQL that reads resources' parameters, need the right `exports`.",
      body: question,
      answer: listOf(shapes.anyObject('A node, a row of PQL, or an exported resource.')),
    },
    (request, { fleet }) => {
      const { body } = request
      // A stored parameter may hold what code made of a secret, which only a traced compile can tell.
      if (body.kind === 'exported' || (body.kind === 'pql' && readsParameters(body.query)))
        checkRight(request, 'exports')
      return fleet.answer(body)
    },
  ),
]
