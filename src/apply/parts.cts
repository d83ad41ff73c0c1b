import fs = require('node:fs')

/** Loads the libraries that the build keeps apart, which the launcher gives by these names. Elsewhere there are none. */
export = function loadParts(home: string): void {
  const folder = `${home}/parts`
  for (const file of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    const name = `parts/${file.slice(0, -'.js'.length)}`
    if (file.endsWith('.js')) require(name)
  }
}
