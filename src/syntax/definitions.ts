// Classes, defined types, nodes, functions, type aliases and lambdas, with their parameters.
import { problem } from '../diagnostics/diagnostic.ts'
import { checkContainer, checkDefinitionName, checkHasEffect, checkParameters, checkPositional } from './checks.ts'
import type { Cursor } from './cursor.ts'
import { parseAccess, parseExpression } from './expressions.ts'
import { parsePrimary } from './primaries.ts'
import { parseBlock } from './statements.ts'
import type { Block, Definition, Expression, HashLiteral, LambdaExpression, Parameter, RegexpLiteral } from './tree.ts'

export function startsDefinition(cursor: Cursor): boolean {
  switch (cursor.token.kind) {
    case 'class':
      return cursor.peek().kind !== '{'
    case 'type':
      return cursor.peek().kind === 'typeName'
    case 'define':
    case 'node':
    case 'function':
      return true
    default:
      return false
  }
}

export function parseDefinition(cursor: Cursor, namespace: string | undefined): Expression {
  const { kind, start } = cursor.take()
  if (namespace === undefined || (namespace !== '' && (kind === 'function' || kind === 'type'))) {
    const allowed =
      kind === 'function' || kind === 'type' ? 'at the top of a file' : 'at the top of a file or of a class'
    throw problem('misplaced-definition', `A '${kind}' definition may only stand ${allowed}`, cursor.spanFrom(start))
  }
  let definition: Definition
  if (kind === 'node') definition = parseNode(cursor, start)
  else if (kind === 'function') definition = parseFunction(cursor, start)
  else if (kind === 'type') definition = parseAlias(cursor, start)
  else definition = parseContainer(cursor, kind === 'class' ? 'class' : 'define', start, namespace)
  cursor.file.definitions.push(definition)
  return { kind: 'definition', ...cursor.spanFrom(start) }
}

function parseName(cursor: Cursor): string {
  const { text, start } = cursor.at('word') || cursor.at('typeName') ? cursor.take() : cursor.expect('name', 'a name')
  const name = text.replace(/^::/, '')
  checkDefinitionName(name, cursor.spanFrom(start))
  return name.toLowerCase()
}

function parseBody(cursor: Cursor, namespace?: string): Block {
  const body = parseBlock(cursor, namespace)
  // Nothing takes the value of such a body, so its last statement must do something too.
  if (body.length > 0) checkHasEffect(body.at(-1)!)
  return body
}

function parseContainer(cursor: Cursor, kind: 'class' | 'define', start: number, namespace: string): Definition {
  const name = `${namespace && `${namespace}::`}${parseName(cursor)}`
  const head = cursor.spanFrom(start)
  const parameters = parseParameterList(cursor)
  const parent = kind === 'class' && cursor.accept('inherits') ? parseName(cursor) : undefined
  const body = parseBody(cursor, kind === 'class' ? name : undefined)
  const definition = { kind, ...head, name, parameters, parent, body }
  checkContainer(definition)
  return definition
}

function parseHost(cursor: Cursor): string | RegexpLiteral {
  const { start, value } = cursor.token
  if (value?.kind === 'regexp') {
    cursor.take()
    return value
  }
  let host: string
  if (value?.kind === 'literal' && typeof value.value === 'string') {
    cursor.take()
    host = value.value
  } else {
    // An unquoted host name arrives as words and numbers with dots between them.
    do {
      const isNumber = /\d/.test(cursor.source.text[cursor.token.start] ?? '')
      if (!isNumber && !['name', 'word', 'default'].includes(cursor.token.kind))
        throw cursor.unexpected("a node's name")
      cursor.take()
    } while (cursor.accept('.'))
    host = cursor.source.text.slice(start, cursor.end)
  }
  if (/[^-\w.]/.test(host)) {
    throw problem('syntax', "A node's name may hold only letters, digits, '_', '-' and '.'", cursor.spanFrom(start))
  }
  return host.toLowerCase()
}

function parseNode(cursor: Cursor, start: number): Definition {
  const hosts = [parseHost(cursor)]
  while (cursor.accept(',') && !cursor.at('{')) hosts.push(parseHost(cursor))
  const head = cursor.spanFrom(start)
  if (cursor.at('inherits')) {
    throw problem('syntax', 'A node cannot inherit', head, { help: 'Move what they share into a class.' })
  }
  return { kind: 'node', ...head, hosts, body: parseBody(cursor) }
}

function parseFunction(cursor: Cursor, start: number): Definition {
  const name = parseName(cursor)
  const head = cursor.spanFrom(start)
  return { kind: 'function', name, ...parseCallable(cursor, start, parseParameterList(cursor)), ...head }
}

function parseAlias(cursor: Cursor, start: number): Definition {
  const name = cursor.take().text.replace(/^::/, '')
  const head = cursor.spanFrom(start)
  cursor.expect('=')
  let type = parseExpression(cursor)
  // `type A = { ... }` and `type A = Parent { ... }` are short for `Object[{ ... }]`.
  const objectType = (hash: HashLiteral): Expression => ({
    kind: 'access',
    ...head,
    target: { kind: 'typeName', ...head, name: 'Object' },
    keys: [hash],
  })
  if (type.kind === 'hash') {
    type = objectType(type)
  } else if (type.kind === 'typeName' && cursor.at('{')) {
    const written = parsePrimary(cursor) as HashLiteral
    const parent = type.name === 'Object' ? [] : [[{ kind: 'name', ...head, name: 'parent' }, type] as const]
    type = objectType({ ...written, entries: [...parent, ...written.entries] })
  }
  return { kind: 'alias', ...head, name, type }
}

export function parseLambda(cursor: Cursor): LambdaExpression {
  const { start } = cursor.take()
  return parseCallable(cursor, start, parseParameters(cursor, '|'))
}

function parseCallable(cursor: Cursor, start: number, parameters: Parameter[]): LambdaExpression {
  checkPositional(parameters)
  const returnType = cursor.accept('>>') ? parseType(cursor) : undefined
  const body = parseBlock(cursor)
  return { source: cursor.source, start, end: cursor.end, parameters, returnType, body }
}

function parseParameterList(cursor: Cursor): Parameter[] {
  return cursor.accept('(') || cursor.accept('line(') ? parseParameters(cursor, ')') : []
}

export function parseParameters(cursor: Cursor, close: string): Parameter[] {
  const parameters = cursor.list(close, () => {
    const { start } = cursor.token
    const type = cursor.at('typeName') ? parseType(cursor) : undefined
    const takesRest = cursor.accept('*')
    const name = cursor.expect('variable', 'a parameter such as $name').text
    const { end } = cursor
    const value = cursor.accept('=') ? parseExpression(cursor) : undefined
    return { source: cursor.source, start, end, name, type, default: value, takesRest }
  })
  checkParameters(parameters)
  return parameters
}

function parseType(cursor: Cursor): Expression {
  if (!cursor.at('typeName')) throw cursor.unexpected('a type')
  const name = parsePrimary(cursor)
  return cursor.at('[') ? parseAccess(cursor, name) : name
}
