// Settings of a run: what it changes, what it shows, and where it keeps its state.
import { flag, list, statePath } from './definition.ts'

export const runSettings = {
  noop: flag('Report what would change, and change nothing.', false),
  show_diff: flag('Show how the content of files changes.', false),
  tags: list('Apply only the resources with one of these tags.', 'TAG,TAG'),
  skip_tags: list('Leave out the resources with one of these tags.', 'TAG,TAG'),
  statedir: statePath("Where bunraku keeps its own state. It is never Puppet's folder.", 'DIR', ({ isRoot, home }) =>
    isRoot ? '/var/lib/bunraku' : `${home}/.local/state/bunraku`,
  ),
  clientbucketdir: statePath('Where the old content of files is kept.', 'DIR', '$statedir/clientbucket'),
}
