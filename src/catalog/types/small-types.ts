import { defaulted, namevar, optional, resourceType } from './declaration.ts'
import { absolutePath, anything, either, flag, listOf, oneOf, text, wholeNumber } from './kinds.ts'

export const notifyType = resourceType({
  name: 'notify',
  doc: 'A message in the output of the run. It counts as a change every time.',
  example: `notify { 'This node is due to be retired': }`,
  keys: ['name'],
  attributes: {
    name: namevar(text, 'Its name.'),
    message: optional(anything, 'What to say; by default, its name.'),
    withpath: defaulted(flag, false, 'Whether the message is marked with the resource that says it.'),
  },
})

export const stageType = resourceType({
  name: 'stage',
  doc: 'A part of the run, to which classes are assigned with the `stage` metaparameter. The usual one is `main`.',
  example: `stage { 'first':\n  before => Stage['main'],\n}\nclass { 'repositories':\n  stage => 'first',\n}`,
  keys: ['name'],
  attributes: { name: namevar(text, 'Its name.') },
})

export const resourcesType = resourceType({
  name: 'resources',
  doc: `Removes whatever the machine has of one type and the catalog does not.

Its metaparameters pass to each removal, so \`noop => true\` only lists what would go. For packages it
looks at the default provider alone. For groups it spares none, not even the system's.`,
  example: `resources { 'user':\n  purge      => true,\n  unless_uid => [1000],\n}`,
  keys: ['name'],
  attributes: {
    name: namevar(text, 'The type, which must be able to list its resources and to make them absent.'),
    purge: defaulted(flag, false, 'Whether to remove them.'),
    unless_system_user: defaulted(
      either(flag, wholeNumber(0), '`true`, `false` or a number'),
      true,
      'For users, spares those below `UID_MIN` of `/etc/login.defs`, or those up to this number.',
    ),
    unless_uid: optional(listOf(wholeNumber(0)), 'For users, spares those with these numbers.'),
  },
})

export const filebucketType = resourceType({
  name: 'filebucket',
  doc: `A store for the old content of files, which a file names in \`backup\`.

Content is kept under its SHA-256 digest, in the layout that \`puppet filebucket --local\` reads. The bucket \`puppet\`
exists without being declared. The agent makes a backup for a bucket on a server on this machine first, and sends it
after the run. \`apply\` keeps it in the local bucket instead, with a warning.`,
  example: `filebucket { 'old':\n  path => '/var/backups/bucket',\n}\nFile { backup => 'old' }`,
  keys: ['name'],
  attributes: {
    name: namevar(text, 'What `backup` calls it.'),
    path: optional(
      either(absolutePath, oneOf(['false'])),
      'Its folder; by default, the `clientbucketdir` setting. `false` asks for a bucket on a server.',
    ),
    server: optional(text, 'The server of a remote bucket.'),
    port: optional(text, 'The port of that server.'),
  },
})
