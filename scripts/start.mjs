// `npm start`: installs, builds, and applies the example. Arguments go on to `bunraku apply`.
import { build, installDependencies, succeeds } from './lib/setup.mjs'

installDependencies()
build()
const apply = ['dist/bunraku.cjs', 'apply', 'examples/control-repo', '--show_diff', '--statedir', 'scratch/.state']
process.exitCode = succeeds(process.execPath, ...apply, ...process.argv.slice(2)) ? 0 : 1
