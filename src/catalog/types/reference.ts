// The reference pages, which `describe` prints and `docs/types/` holds.
import type { Attribute, TypeDeclaration } from './declaration.ts'
import { coreTypes } from './index.ts'
import { listWords } from './kinds.ts'
import { metaparameterDocs } from './metaparameters.ts'

export const summaryOf = ({ doc }: TypeDeclaration): string => /^.*?\.(?=\s|$)/s.exec(doc)![0].replaceAll('\n', ' ')

const code = (word: unknown): string => `\`${word}\``

function attributeText({ kind, doc, default: usual }: Attribute): string {
  return `${doc} Takes ${kind.expects}${usual === undefined ? '' : `; the default is ${code(usual)}`}.`
}

const item = (name: string, text: string): string => `- **${name}**: ${text}`

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`## ${heading}`, lines.join('\n')]
}

export function metaparameterSection(): string[] {
  const items = Object.entries(metaparameterDocs).map(([name, doc]) => item(name, doc))
  return section('Metaparameters', items)
}

/** Markdown, with each paragraph and each item on one line. */
export function referencePage(type: TypeDeclaration): string {
  const { name, doc, example, autorequires, providers = {}, missingProviders = [] } = type
  const attributes = (standing: Attribute['standing']): string[] =>
    Object.entries(type.attributes)
      .filter(([, attribute]) => attribute.standing === standing)
      .map(([key, attribute]) => item(key, standing ? attribute.doc : attributeText(attribute)))
  const missing = missingProviders.length > 0 && `The provider may not be ${listWords(missingProviders.map(code))}.`
  const refused = [...attributes('refused'), ...(missing ? [item('provider', missing)] : [])]
  const blocks = [
    `# ${name}`,
    doc.replace(/(?<!\n)\n(?!\n)/g, ' '),
    `\`\`\`puppet\n${example}\n\`\`\``,
    ...(autorequires ? [`Where the catalog has them, it runs after ${autorequires}.`] : []),
    ...section('Attributes', attributes(undefined)),
    ...section(
      'Providers',
      Object.entries(providers).map(([key, text]) => item(key, text)),
    ),
    ...section('Accepted, with no effect', attributes('inert')),
    ...section('Not supported', refused),
  ]
  return `${blocks.join('\n\n')}\n`
}

function indexPage(): string {
  const blocks = [
    '# Resource types',
    'These types are built in. `bunraku describe TYPE` prints the same pages, and `bunraku resource TYPE` lists what ' +
      'this machine has. For the types and providers that modules bring, see [Module types](../module-types.md).',
    [
      '| type | manages |',
      '|---|---|',
      ...coreTypes().map((type) => `| [${type.name}](${type.name}.md) | ${summaryOf(type)} |`),
    ].join('\n'),
    'An unknown attribute, a wrong value or an unsupported provider is reported with its line before anything is ' +
      'changed. Any value may be Sensitive, and is then never shown.',
    ...metaparameterSection(),
    '## Changing these pages',
    'They are generated from `src/catalog/types/` by `npx tsx scripts/generate-type-docs.ts`.',
  ]
  return `${blocks.join('\n\n')}\n`
}

/** By file name. */
export function referencePages(): Map<string, string> {
  return new Map([
    ['README.md', indexPage()],
    ...coreTypes().map((type) => [`${type.name}.md`, referencePage(type)] as const),
  ])
}
