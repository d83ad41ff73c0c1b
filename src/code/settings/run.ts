// Settings of a run: what it changes, what it shows, and where it keeps its state.
import { isTag } from '../../catalog/tags.ts'
import { duration, flag, list, path, statePath, text, type SettingDefinition } from './definition.ts'

function tags(doc: string): SettingDefinition<readonly string[]> {
  const words = list(doc, 'TAG,TAG')
  const read = (written: string): readonly string[] | undefined => {
    const all = words.read(written)
    return all?.every(isTag) ? all : undefined
  }
  return { ...words, expects: 'words with commas between them', read }
}

export const runSettings = {
  noop: flag('Report what would change, and change nothing.', false),
  show_diff: flag('Show how the content of files changes.', false),
  tags: tags('Apply only the resources with one of these tags.'),
  skip_tags: tags('Leave out the resources with one of these tags.'),
  ignoreschedules: flag('Apply resources whatever their schedules say.', false),
  preprocess_deferred: flag('Make deferred calls before the run. Otherwise each waits for its resource.', true),
  prerun_command: text('A shell command to run first. If it fails, nothing is applied.', 'COMMAND'),
  postrun_command: text('A shell command to run last. If it fails, so does the run.', 'COMMAND'),
  summarize: flag("Print the run's counts and times at its end.", false),
  graph: flag("Write the catalog's graphs for Graphviz.", false),
  waitforlock: duration('While another run is in progress, try again this often. 0 gives up at once.', '0'),
  maxwaitforlock: duration('How long to wait for another run in all.', '1m'),
  fileserverconfig: path('The mounts that `puppet:///MOUNT/...` sources name.', 'FILE', '$confdir/fileserver.conf'),
  statedir: statePath("Where bunraku keeps its own state. It is never Puppet's folder.", 'DIR', ({ isRoot, home }) =>
    isRoot ? '/var/lib/bunraku' : `${home}/.local/state/bunraku`,
  ),
  clientbucketdir: statePath('Where the old content of files is kept.', 'DIR', '$statedir/clientbucket'),
  graphdir: statePath('Where --graph writes.', 'DIR', '$statedir/graphs'),
  lastrunfile: statePath("The last run's summary, for monitoring.", 'FILE', '$statedir/last_run_summary.yaml'),
  lastrunreport: statePath("The last run's report.", 'FILE', '$statedir/last_run_report.yaml'),
}
