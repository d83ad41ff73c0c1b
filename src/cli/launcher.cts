// The `bunraku` command. The commands whose start-up matters have bundles with only the code that they need.
// A bundle starts from the bytecode that the build stored beside it, which saves parsing it on every run. A Node of
// another version refuses the bytecode and parses the source as usual.
import fs = require('node:fs')
import vm = require('node:vm')
import quickCommands = require('./quick-commands.json')

const quick = Object.entries(quickCommands).find(([, names]) => names.includes(process.argv[2]!))?.[0]
// The names in the bundle for lookups are too short to make sense of a stack.
const bundle = quick === undefined || (quick === 'lookup' && process.argv.includes('--trace')) ? 'full' : quick

/**
 * A compile or a run is mostly over before the optimising compiler has paid for itself, so it is kept for code that has
 * run far longer than V8 asks. Other versions of V8 name the flag otherwise, and complain of one that they do not know.
 */
const optimisesLate = (bundle === 'compile' || bundle === 'apply') && process.versions.v8.startsWith('11.3.')
const usualBudget = 67_584
const lateBudget = 16 * usualBudget
let loading = 0

/** V8 takes stored bytecode, Node's own too, only under the flags that it was made with. */
function withUsualFlags<Loaded>(load: () => Loaded): Loaded {
  if (!optimisesLate) return load()
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8')
  if (loading++ === 0) setFlagsFromString(`--interrupt-budget=${usualBudget}`)
  try {
    return load()
  } finally {
    if (--loading === 0) setFlagsFromString(`--interrupt-budget=${lateBudget}`)
  }
}

function run(name: string): unknown {
  const filename = `${__dirname}/${name}.js`
  const source = fs.readFileSync(filename, 'latin1')
  const script = new vm.Script(source, { filename, cachedData: fs.readFileSync(`${__dirname}/${name}.bytecode`) })
  const module = { exports: {} }
  script.runInThisContext()(requireOnce, filename, __dirname, module)
  return module.exports
}

const loaded = new Map<string, unknown>()

/** The build puts the libraries that few runs need in `parts/`. */
function requireOnce(name: string): unknown {
  if (!loaded.has(name)) {
    const load = (): unknown => (name.startsWith('parts/') ? run(name) : require(name))
    loaded.set(name, withUsualFlags(load))
  }
  return loaded.get(name)
}

withUsualFlags(() => run(bundle))
