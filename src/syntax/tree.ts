// The syntax tree of manifests and EPP templates. Trees are cached and shared, so nothing changes one.
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Source, Span } from '../diagnostics/source.ts'

type Node<Kind extends string, Fields = unknown> = Span & { readonly kind: Kind } & Readonly<Fields>

export type Block = readonly Expression[]

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '<<' | '>>'
export type BinaryOperator =
  ArithmeticOperator | '==' | '!=' | '<' | '<=' | '>' | '>=' | '=~' | '!~' | 'in' | 'and' | 'or'
export type Arrow = '->' | '~>' | '<-' | '<~'

/** A string, an Integer, a boolean or `undef`. */
export type Literal = Node<'literal', { value: string | number | bigint | boolean | null }>
/** A bare word that could also name a function or a resource type. */
export type Name = Node<'name', { name: string }>
export type TypeName = Node<'typeName', { name: string }>
export type Variable = Node<'variable', { name: string }>
export type RegexpLiteral = Node<'regexp', { pattern: string }>
export type Interpolation = Node<'interpolation', { parts: readonly (string | Expression)[] }>
export type Heredoc = Node<'heredoc', { syntax: string; text: Expression }>
export type HashLiteral = Node<'hash', { entries: readonly (readonly [Expression, Expression])[] }>
export type BinaryExpression = Node<'binary', { operator: BinaryOperator; left: Expression; right: Expression }>
export type Assignment = Node<'assignment', { target: Expression; value: Expression }>
export type Access = Node<'access', { target: Expression; keys: Block }>
export type Relationship = Node<'relationship', { arrow: Arrow; left: Expression; right: Expression }>

export interface Parameter extends Span {
  readonly name: string
  readonly type: Expression | undefined
  readonly default: Expression | undefined
  readonly takesRest: boolean
}

export interface LambdaExpression extends Span {
  readonly parameters: readonly Parameter[]
  readonly returnType: Expression | undefined
  readonly body: Block
}

/** `f(a)`, `f a`, or with `isMethod`, `a.f`: the receiver is then the first argument. */
export type CallExpression = Node<
  'call',
  { name: string; args: Block; lambda: LambdaExpression | undefined; isMethod: boolean }
>

export type If = Node<'if', { test: Expression; negated: boolean; body: Block; otherwise: Block }>

export interface Option {
  readonly patterns: Block
  readonly body: Block
}
export type Choice = Node<'case' | 'selector', { test: Expression; options: readonly Option[] }>

/** `name => value`, `name +> value`, or with the name `*`, a hash of attributes. */
export interface Attribute extends Span {
  readonly name: string
  readonly appends: boolean
  readonly value: Expression
}

export interface ResourceBody extends Span {
  readonly title: Expression
  readonly attributes: readonly Attribute[]
}

export type ResourceForm = 'regular' | 'virtual' | 'exported'
export type ResourceExpression = Node<
  'resource',
  { type: Expression; form: ResourceForm; bodies: readonly ResourceBody[] }
>
/** `File { ... }` or `File['/a'] { ... }`: only evaluating the target tells defaults from an override. */
export type Amendment = Node<'amendment', { target: Expression; attributes: readonly Attribute[] }>
export type Collection = Node<
  'collection',
  { type: TypeName; exported: boolean; query: Expression | undefined; attributes: readonly Attribute[] }
>

export type Expression =
  | Literal
  | Name
  | TypeName
  | Variable
  | RegexpLiteral
  | Interpolation
  | Heredoc
  | HashLiteral
  | BinaryExpression
  | Assignment
  | Access
  | Relationship
  | CallExpression
  | If
  | Choice
  | ResourceExpression
  | Amendment
  | Collection
  | Node<'float', { value: number }>
  | Node<'default'>
  | Node<'array', { elements: Block }>
  | Node<'not' | 'negate' | 'splat' | 'parentheses', { operand: Expression }>
  | Node<'text', { text: string }>
  | Node<'render', { body: Block }>
  /** Where a definition stood. The definition itself is in `Program.definitions`. */
  | Node<'definition'>

/** A class or a defined type. Its name is whole and in lower case. */
export type ContainerDefinition = Node<
  'class' | 'define',
  { name: string; parameters: readonly Parameter[]; parent: string | undefined; body: Block }
>
export type NodeDefinition = Node<'node', { hosts: readonly (string | RegexpLiteral)[]; body: Block }>
export type FunctionDefinition = Node<'function', { name: string }> & LambdaExpression
export type AliasDefinition = Node<'alias', { name: string; type: Expression }>
export type Definition = ContainerDefinition | NodeDefinition | FunctionDefinition | AliasDefinition

export interface Program {
  readonly source: Source
  readonly body: Block
  readonly definitions: readonly Definition[]
  /** Only a template has them, and it need not declare any. */
  readonly parameters: readonly Parameter[] | undefined
  readonly warnings: readonly Diagnostic[]
}
