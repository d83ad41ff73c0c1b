import { harmless } from '../plain-text.ts'
import { code, text, withinComment } from '../review-output/markdown.ts'
import type { Paint } from '../style.ts'
import type { Page } from './resource-lines.ts'

const maxPlaceWidth = 60
/** A chain through a long `reduce` is as deep as its input is long. */
const maxDepth = 24

export function resourceText({ headline, lines, closing }: Page, paint: Paint): string {
  const width = lines.reduce(
    (widest, { place }) => (place.length <= maxPlaceWidth ? Math.max(widest, place.length) : widest),
    0,
  )
  const rows = lines.map(
    ({ place, depth, words }) =>
      `  ${paint('cyan', harmless(place).padEnd(width))}  ${'  '.repeat(Math.min(depth, maxDepth))}${harmless(words)}`,
  )
  return [paint('bold', harmless(headline)), ...rows, ...(closing ? [paint('dim', closing)] : [])].join('\n')
}

export function resourceMarkdown({ headline, lines, closing }: Page): string {
  const items = lines.map(
    ({ place, depth, words }) =>
      `${'  '.repeat(Math.min(depth, maxDepth))}- ${place && `${code(place)} `}${text(words)}`,
  )
  const list = withinComment(items, (count) => `- and ${count} more`).replaceAll('\n\n', '\n')
  return [`**${code(headline)}**`, list, closing && text(closing)].filter(Boolean).join('\n\n')
}
