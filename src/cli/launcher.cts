// The `bunraku` command. It starts the bundle from the bytecode that the build stored beside it, which saves parsing
// a megabyte on every run. A Node of another version refuses the bytecode and parses the source as usual.
import fs = require('node:fs')
import vm = require('node:vm')

const filename = `${__dirname}/cli.js`
const script = new vm.Script(fs.readFileSync(filename, 'latin1'), {
  filename,
  cachedData: fs.readFileSync(`${__dirname}/cli.bytecode`),
})
script.runInThisContext()(require, filename, __dirname)
