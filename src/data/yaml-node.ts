/** YAML's syntax, before any scalar is given a type. Both readers of YAML give this. */
export type YamlNode = YamlScalar | YamlSequence | YamlMapping | YamlAlias

interface Written {
  readonly start: number
  readonly end: number
  readonly tag?: string | undefined
  readonly anchor?: string | undefined
}

export interface YamlScalar extends Written {
  readonly kind: 'plain' | 'quoted'
  readonly text: string
}

export interface YamlSequence extends Written {
  readonly kind: 'sequence'
  readonly items: readonly YamlNode[]
}

export interface YamlMapping extends Written {
  readonly kind: 'mapping'
  /** Keys and values by turns. */
  readonly items: readonly YamlNode[]
}

export interface YamlAlias extends Written {
  readonly kind: 'alias'
  readonly text: string
}
