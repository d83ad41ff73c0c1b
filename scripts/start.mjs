// `npm start`: installs, builds, and applies the example. Arguments go on to `bunraku apply`.
import { build, installDependencies, succeeds } from './lib/setup.mjs'

installDependencies()
build()
const example = 'examples/control-repo'
// The run's state goes to the scratch folder too, and nothing is read of a Puppet on this machine.
const apart = ['--statedir', `${example}/scratch/.state`, '--confdir', `${example}/scratch/.conf`]
const apply = ['dist/bunraku.cjs', 'apply', example, '--show_diff', ...apart]
process.exitCode = succeeds(process.execPath, ...apply, ...process.argv.slice(2)) ? 0 : 1
