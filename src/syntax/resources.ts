// Resource declarations, defaults, overrides and collectors.
import { problem } from '../diagnostics/diagnostic.ts'
import { checkAttributes, checkQuery } from './checks.ts'
import type { Cursor } from './cursor.ts'
import { parseExpression } from './expressions.ts'
import { servesAsName } from './token.ts'
import type { Attribute, Expression, ResourceBody, ResourceForm } from './tree.ts'

/** A resource expression where a `{` follows the operand, and else just the operand. */
export function parseResource(cursor: Cursor): Expression {
  const { source } = cursor
  const { start } = cursor.token
  const form: ResourceForm = cursor.accept('@') ? 'virtual' : cursor.accept('@@') ? 'exported' : 'regular'
  const isClass = cursor.at('class') && cursor.peek().kind === '{'
  const type: Expression = isClass
    ? { kind: 'name', source, start, end: cursor.take().end, name: 'class' }
    : parseExpression(cursor)
  if (form === 'regular' && (!cursor.at('{') || type.kind === 'text' || type.kind === 'render')) return type
  cursor.expect('{')

  if (cursor.at('}') || startsAttribute(cursor)) {
    const attributes = parseAttributes(cursor, true)
    cursor.expect('}', "',' or '}'")
    const span = cursor.spanFrom(start)
    if (type.kind === 'name') {
      const help = `Write ${type.name} { 'title': ... }, or capitalise the type's name to set defaults.`
      throw problem('missing-title', `This ${type.name} resource has no title`, span, { help })
    }
    if (form !== 'regular') throw problem('syntax', `Defaults and overrides cannot be ${form}`, span)
    if (type.kind !== 'typeName' && type.kind !== 'access') {
      throw problem('syntax', 'Only a resource type or a reference can be given attributes', span)
    }
    return { kind: 'amendment', ...span, target: type, attributes }
  }

  const bodies: ResourceBody[] = []
  do bodies.push(parseBody(cursor))
  while (cursor.accept(';') && !cursor.at('}'))
  cursor.expect('}', "',' or '}'")
  if (isClass && form !== 'regular') throw problem('syntax', `A class cannot be ${form}`, cursor.spanFrom(start))
  return { kind: 'resource', source, start, end: cursor.end, type, form, bodies }
}

function parseBody(cursor: Cursor): ResourceBody {
  const title = parseExpression(cursor)
  cursor.expect(':', "':' after the title")
  const attributes = parseAttributes(cursor, false)
  return { source: cursor.source, start: title.start, end: cursor.end, title, attributes }
}

function namesAttribute({ token: { kind } }: Cursor): boolean {
  return kind === '*' || servesAsName(kind)
}

function startsAttribute(cursor: Cursor): boolean {
  return namesAttribute(cursor) && ['=>', '+>'].includes(cursor.peek().kind)
}

function parseAttributes(cursor: Cursor, mayAppend: boolean): Attribute[] {
  const attributes: Attribute[] = []
  while (namesAttribute(cursor)) {
    const { start, text: name } = cursor.take()
    const appends = name !== '*' && cursor.accept('+>')
    if (!appends && !cursor.accept('=>')) throw cursor.unexpected("'=>'")
    const value = parseExpression(cursor)
    attributes.push({ source: cursor.source, start, end: cursor.end, name, appends, value })
    if (cursor.accept(',')) continue
    if (namesAttribute(cursor)) throw cursor.unexpected("',' or '}'", `Put a comma after the value of '${name}'.`)
  }
  if (attributes.length === 0) cursor.accept(',')
  checkAttributes(attributes, mayAppend)
  return attributes
}

export function parseCollection(cursor: Cursor, type: Expression): Expression {
  if (type.kind !== 'typeName') {
    throw problem('syntax', 'A collector starts with a capitalised type name, as in File <| |>', type)
  }
  const exported = cursor.take().kind === '<<|'
  const close = exported ? '|>>' : '|>'
  const query = cursor.at(close) ? undefined : parseExpression(cursor)
  if (query) checkQuery(query)
  cursor.expect(close)
  let attributes: Attribute[] = []
  if (cursor.accept('{')) {
    attributes = parseAttributes(cursor, true)
    cursor.expect('}', "',' or '}'")
  }
  return { kind: 'collection', ...cursor.spanFrom(type.start), type, exported, query, attributes }
}
