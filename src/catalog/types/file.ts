import { posix } from 'node:path'
import { Binary } from '../../values/value.ts'
import { defaulted, namevar, optional, resourceType, unsupported, type WantedOf } from './declaration.ts'
import { Refusal, absolutePath, account, flag, listOf, mapped, matching, oneOf, refused, scalar } from './kinds.ts'
import { text, wholeNumber } from './kinds.ts'

/** With no `.`, `..`, doubled or trailing slash. */
export function cleanPath(path: string): string {
  return /\/(\.{0,2})(\/|$)/.test(path) ? posix.resolve('/', path) : path
}

const clause = '[ugoa]*([-+=][rwxXstugo]*)+'
const modePattern = new RegExp(`^(0*[0-7]{1,4}|${clause}(,${clause})*)$`)
const mode = scalar("a string of octal digits such as '0644', or a symbolic mode such as 'u=rw,go=r'", (value) => {
  if (typeof value === 'number') return new Refusal(`Put the mode in quotes, such as '0644'.`)
  return typeof value === 'string' && modePattern.test(value) ? value : refused
})

const content = scalar('a string or a Binary', (value) => {
  if (value instanceof Binary) return value.bytes
  return typeof value === 'string' ? value : refused
})

const source = mapped(
  matching('an absolute path or a `puppet:`, `file:`, `http:` or `https:` URL', /^(\/|(puppet|file|https?):\/)/i),
  (location) => (/^http/i.test(location) && !URL.canParse(location) ? refused : location),
)

export const ensureWords: ReadonlySet<string> = new Set(['present', 'absent', 'file', 'directory', 'link'])
const ensure = scalar('`present`, `absent`, `file`, `directory`, `link`, or the target of a link', (value) =>
  value === false || value === 'false' ? 'absent' : (typeof value === 'string' && value) || refused,
)

export const backup = scalar('`false`, a suffix that starts with a dot, or the name of a filebucket', (value) => {
  if (value === false || value === 'false') return false
  if (value === true || value === 'true') return '.puppet-bak'
  return typeof value === 'string' && value !== '' ? value : refused
})

const digests = ['sha256', 'sha256lite', 'md5', 'md5lite', 'sha1', 'sha1lite', 'sha512', 'sha384', 'sha224'] as const
const digestLengths: Record<string, number> = { md5: 32, sha1: 40, sha224: 56, sha256: 64, sha384: 96, sha512: 128 }
const readOnly = 'It can only be read, with `bunraku resource`.'
const label = (part: string): string => `The ${part} of its SELinux label. It has no effect where SELinux is off.`

export const fileType = resourceType({
  name: 'file',
  doc: `A file, folder or symbolic link, with its content, owner and mode.

New content is written to a temporary file beside the old one, which gets its owner and mode first, is synced, and is
then renamed into place. A crash or a full disk therefore leaves the old file whole. A link at the path is never
followed unless \`links\` says so, and a recursion never leaves its tree, even when somebody swaps a folder for a link
during the run. Links among the folders above the path are followed, so a path that leads through another user's folder
is only as safe as that user.

With \`ensure => absent\` or \`purge\`, a folder that stays for want of \`force\` counts as a change in every run, as in
Puppet. No difference is shown for content over 1 MiB, for content that is not text, or for a download. Under SELinux,
what is written gets the policy's label, but an existing file keeps each part of its label that is not set here.`,
  example: `file { '/etc/motd':\n  content => "Managed by bunraku\\n",\n  owner   => 'root',\n  mode    => '0644',\n}`,
  keys: ['path'],
  titlePattern: String.raw`(?m)\A(/|.+:/|.*[^/])/*\Z`,
  autorequires: 'the nearest managed folder above it, the target of a link, its owner and its group',
  providers: { posix: 'The file system of this machine.' },
  missingProviders: ['windows'],
  attributes: {
    path: namevar(mapped(absolutePath, cleanPath), 'Where it is.'),
    ensure: optional(
      ensure,
      'What should be there. `present` accepts anything and otherwise makes a file. When unset, it follows from ' +
        '`content`, `source` or `target`; with none of those, nothing is created.',
    ),
    content: optional(content, 'The exact content.'),
    source: optional(
      listOf(source),
      'Where to copy it from; of a list, the first that exists. `puppet:///modules/M/F` is `files/F` of module M, and ' +
        'other `puppet:` paths start with a mount of `fileserver.conf`. `apply` reads both on this machine, whatever server the URL names. ' +
        'The agent gets them from its server, and always compares them by SHA-256. ' +
        'An HTTP source is fetched again when its checksum header or `Last-Modified` says that it has changed. ' +
        'It trusts the certificate authorities of the machine, and those in `SSL_CERT_FILE`. It goes through the [proxy of the settings](../agent.md#settings).',
    ),
    target: optional(text, 'What a link points at.'),
    owner: optional(listOf(account), 'Its user. Of a list, any is accepted and the first that exists is set.'),
    group: optional(listOf(account), 'Its group. Of a list, any is accepted and the first that exists is set.'),
    mode: optional(
      mode,
      'Its permissions. A numeric mode lets whoever may read a folder search it too. When unset, a new file gets ' +
        '0644, a new folder follows the umask, and what exists keeps its mode.',
    ),
    replace: defaulted(
      flag,
      true,
      'When false, whatever exists stays; only its owner and mode are managed. A dangling link is still given its `target`.',
    ),
    force: defaulted(flag, false, 'Allows a folder to be removed, purged or replaced, with all that it holds.'),
    backup: defaulted(
      backup,
      false,
      'Where old content goes before it is replaced or removed. `true` is `.puppet-bak`.',
    ),
    links: defaulted(
      oneOf(['manage', 'follow']),
      'manage',
      'Whether a link, at the path or in the source, stands for itself or for what it points at.',
    ),
    recurse: defaulted(
      oneOf(['false', 'true', 'remote']),
      'false',
      'Manages what a folder holds: `true` all that is in it or in its source, `remote` only what is in the source.',
    ),
    recurselimit: optional(wholeNumber(0), 'How many levels a recursion goes down.'),
    purge: defaulted(flag, false, 'With `recurse => true`, removes what neither the source nor the catalog has.'),
    ignore: optional(listOf(text), 'Shell patterns for names that a recursion neither copies, changes nor purges.'),
    max_files: defaulted(
      wholeNumber(-1),
      0,
      'A recursion that finds more entries than this fails. 0 only warns, beyond 1,000; -1 never does.',
    ),
    sourceselect: defaulted(
      oneOf(['first', 'all']),
      'first',
      'Whether a recursion copies only the first source that exists, or merges them all, earlier ones winning.',
    ),
    source_permissions: defaulted(
      oneOf(['ignore', 'use', 'use_when_creating']),
      'ignore',
      "Whether the source's owner, group and mode stand in for those that are not set.",
    ),
    checksum: optional(
      oneOf([...digests, 'mtime', 'ctime', 'none']),
      'How it is compared with its source. A digest compares all bytes, a `lite` one the first 512; `mtime` and ' +
        '`ctime` copy when the source is newer. The default is `sha256`.',
    ),
    checksum_value: optional(
      text,
      'The digest of the source. A file that has it is not compared further, and a copy that lacks it is refused.',
    ),
    show_diff: defaulted(
      flag,
      true,
      'When false, its differences are never shown. Nor are those of Sensitive content.',
    ),
    validate_cmd: optional(
      text,
      'A command that must accept new content before it is put in place. `%` stands for the temporary file.',
    ),
    validate_replacement: defaulted(text, '%', 'What stands for the temporary file in `validate_cmd`.'),
    staging_location: optional(absolutePath, 'The folder in which `validate_cmd` sees new content.'),
    seluser: optional(text, label('user')),
    selrole: optional(text, label('role')),
    seltype: optional(text, label('type')),
    selrange: optional(text, label('range')),
    selinux_ignore_defaults: defaulted(flag, false, "When true, what is written is not given the policy's label."),
    provider: optional(text, 'What carries it out.'),
    ctime: unsupported(readOnly),
    mtime: unsupported(readOnly),
    type: unsupported(readOnly),
  },
  check(file) {
    const linked = file.target !== undefined || (file.ensure !== undefined && !ensureWords.has(file.ensure))
    if (+(file.content !== undefined) + +(file.source !== undefined) + +linked > 1) {
      const attribute = file.target !== undefined ? 'target' : linked ? 'ensure' : 'source'
      return { code: 'conflicting-attributes', attribute, message: 'only one of content, source and target may be set' }
    }
    if (file.recurse === 'remote' && !file.source) {
      return { code: 'missing-attribute', attribute: 'recurse', message: 'recurse => remote needs a source' }
    }
    if (file.checksum === 'none' && file.source) {
      return { code: 'conflicting-attributes', attribute: 'checksum', message: 'a source needs a checksum' }
    }
    const length = digestLengths[file.checksum ?? 'sha256']
    if (file.checksum_value !== undefined && length && !new RegExp(`^[0-9a-f]{${length}}$`).test(file.checksum_value)) {
      const message = `'checksum_value' is not a ${file.checksum ?? 'sha256'} digest`
      return { code: 'invalid-value', attribute: 'checksum_value', message }
    }
    return undefined
  },
})

export type WantedFile = WantedOf<typeof fileType>
