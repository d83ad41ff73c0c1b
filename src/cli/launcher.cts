// The `bunraku` command. The commands whose start-up matters have a bundle without the server and its libraries.
// A bundle starts from the bytecode that the build stored beside it, which saves parsing it on every run. A Node of
// another version refuses the bytecode and parses the source as usual.
import fs = require('node:fs')
import vm = require('node:vm')
import quickCommands = require('./quick-commands.json')

const bundle = `${__dirname}/${quickCommands.includes(process.argv[2] ?? '') ? 'quick' : 'full'}`
const filename = `${bundle}.js`
const script = new vm.Script(fs.readFileSync(filename, 'latin1'), {
  filename,
  cachedData: fs.readFileSync(`${bundle}.bytecode`),
})
script.runInThisContext()(require, filename, __dirname)
