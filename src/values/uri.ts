// URIs by RFC 3986. JavaScript's URL is no substitute: it refuses relative ones and rewrites the rest.

import { problem } from '../diagnostics/diagnostic.ts'
import { quote } from './print.ts'
import { RichValue, type Value } from './value.ts'

export const uriPartNames = ['scheme', 'userinfo', 'host', 'port', 'path', 'query', 'fragment', 'opaque'] as const

export type UriParts = {
  readonly [Name in (typeof uriPartNames)[number]]?: (Name extends 'port' ? number : string) | undefined
}

const usualPorts: Readonly<Record<string, number>> = { http: 80, https: 443, ftp: 21, ldap: 389, ldaps: 636, ws: 80 }
const shape =
  /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:([^/?#@[\]]*)@)?(\[[\da-f:.]+\]|[^/?#:@[\]]*)(?::(\d*))?(?![^/?#]))?([^?#[\]]*)(?:\?([^#]*))?(?:#([^#]*))?$/i

export class Uri extends RichValue {
  readonly kind = 'URI'

  constructor(readonly parts: UriParts) {
    super()
  }

  static parse(text: string): Uri {
    const match = shape.exec(text)
    const [, written, userinfo, host, port, path = '', rawQuery, fragment] = match ?? []
    const isClean =
      !/[^\0-\x7f]/.test(text) && !/[^!#-;=?-[\]_a-z~]|%(?![\da-fA-F]{2})/.test(text.replace(/\?[^#]*/, ''))
    if (!match || !isClean || (host === undefined && path.startsWith('//'))) {
      throw problem('bad-conversion', `${quote(text.replace(/\/\/[^/]*@/, '//...@'))} is not a URI`)
    }
    const scheme = written?.toLowerCase()
    const query = rawQuery?.replace(
      /[ "'<>`]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
    )
    if (scheme && host === undefined && /^[^/]/.test(path)) {
      return new Uri({ scheme, opaque: query === undefined ? path : `${path}?${query}`, fragment })
    }
    const named = scheme === 'file' ? (host ?? '') : host || undefined
    return new Uri({ scheme, userinfo, host: named, port: port ? Number(port) : undefined, path, query, fragment })
  }

  override member(name: string): Value | undefined {
    const { scheme = '', port, path } = this.parts
    if (name === 'port') return port ?? (Object.hasOwn(usualPorts, scheme) ? usualPorts[scheme] : null)
    if (name === 'path' && scheme === 'ftp') return path?.replace(/^\//, '') ?? null
    const known = uriPartNames.find((part) => part === name)
    return known && (this.parts[known] ?? null)
  }

  /** The `+` operator: `reference` as seen from this URI. */
  resolve(reference: Uri): Uri {
    const { parts } = reference
    if (parts.scheme) return reference
    if (!this.parts.scheme) throw problem('bad-operand', 'two relative URIs cannot be joined')
    if (parts.host !== undefined) return new Uri({ ...parts, scheme: this.parts.scheme })
    const { path = '', query, fragment } = parts
    if (path === '') return new Uri({ ...this.parts, query: query ?? this.parts.query, fragment })
    const joined = path.startsWith('/') ? path : (this.parts.path || '/').replace(/[^/]*$/, '') + path
    return new Uri({ ...this.parts, path: withoutDots(joined), query, fragment })
  }

  identity(): string {
    const { host, path } = this.parts
    return new Uri({ ...this.parts, host: host?.toLowerCase(), path: path === '' ? '/' : path }).toString()
  }

  toString(): string {
    const { scheme, userinfo, host, port, path = '', query, fragment, opaque } = this.parts
    const after = (mark: string, part: string | number | undefined): string => (part === undefined ? '' : mark + part)
    const login = userinfo === undefined ? '' : `${userinfo}@`
    const authority =
      host === undefined ? '' : `//${login}${host}${after(':', port === usualPorts[scheme ?? ''] ? undefined : port)}`
    return (scheme ? `${scheme}:` : '') + (opaque ?? authority + path + after('?', query)) + after('#', fragment)
  }

  override inspect(): string {
    return `URI(${quote(this.toString())})`
  }
}

function withoutDots(path: string): string {
  const kept: string[] = []
  for (const segment of path
    .replace(/\/\.\.?$/, '$&/')
    .split('/')
    .slice(1)) {
    if (segment === '..') kept.pop()
    else if (segment !== '.') kept.push(segment)
  }
  return `/${kept.join('/')}`
}
