import * as fs from 'node:fs'
import { reportData, summaryOf } from '../catalog/report-shapes.ts'
import type { Report } from '../catalog/report.ts'
import type { Log } from '../diagnostics/log.ts'
import { crypto } from '../host/builtins.ts'
import { saveState } from './state-file.ts'

export interface ReportPaths {
  readonly lastRunFile?: string | undefined
  readonly lastRunReport?: string | undefined
}

/** JSON is YAML, once these are escaped. */
const unprintable = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g
/** YAML wants a mark before a key of over 1,024 characters, and an escape takes six. */
const longestPlainKey = 160

function entryText(key: string, value: unknown, indent: string): string {
  const name = /^[a-z][a-z_]{3,}$/.test(key) && !/^(true|false|null)$/.test(key) ? key : JSON.stringify(key)
  const mark = name.length > longestPlainKey ? `? ${name}\n${indent}` : name
  const text = /^(changed|unchanged|failed)$/.test(typeof value === 'string' ? value : '')
    ? value
    : JSON.stringify(value)
  return `${indent}${mark}: ${text}\n`
}

/**
 * Two levels in YAML's block style, so that `grep` finds the status or a resource, and JSON below them. A general
 * writer would take longer over a large report than the run took.
 */
function yamlText(header: string, data: Readonly<Record<string, unknown>>): string {
  const lines = [`${header}\n`]
  for (const [key, value] of Object.entries(data)) {
    const isList = Array.isArray(value)
    const entries =
      typeof value !== 'object' || value === null ? [] : value instanceof Map ? [...value] : Object.entries(value)
    if (entries.length === 0) lines.push(entryText(key, value, ''))
    else lines.push(`${key}:\n`)
    for (const [name, inner] of entries)
      lines.push(isList ? `- ${JSON.stringify(inner)}\n` : entryText(name, inner, '  '))
  }
  return lines
    .join('')
    .replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The kernel's costs a fraction of loading Node's crypto. */
function newUuid(): string {
  const source = '/proc/sys/kernel/random/uuid'
  return fs.existsSync(source) ? fs.readFileSync(source, 'utf8').trim() : crypto().randomUUID()
}

export function writeReportFiles(report: Report, { lastRunFile, lastRunReport }: ReportPaths, log: Log): void {
  // Monitoring agents read the summary, and seldom as root. It holds only counts and times.
  if (lastRunFile) saveState(log, lastRunFile, yamlText('---', summaryOf(report)), 0o644)
  if (!lastRunReport) return
  const text = yamlText('--- !ruby/object:Puppet::Transaction::Report', reportData(report, newUuid()))
  saveState(log, lastRunReport, text)
}
