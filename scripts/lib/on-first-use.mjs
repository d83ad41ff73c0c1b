// An esbuild plugin under which a module of src/ starts when one of its exports is first used, not when it is imported.
// A lookup can reach the whole compiler and mostly needs little of it. Each use of an import costs a check, so this
// does not suit the commands that compile.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { transform } from 'esbuild'

// These match what esbuild prints, which is regular, and not the source.
const importStatement = /^import (?:(\w+),? )?(?:\* as (\w+) |\{([^}]*)\} )?from (".*");\n/gm
const exportStatement = /^export \{([^}]*)\};\n/m

/** The names of `a, b as c`, as `[a, a]` and `[b, c]`. */
const pairsIn = (list = '') =>
  [...list.matchAll(/([\w$]+)(?: as ([\w$]+))?/g)].map(([, first, second]) => [first, second ?? first])

async function toLazyCommonJs(file, constants) {
  const options = { sourcefile: file, target: 'node20', format: 'esm' }
  const { code: standard } = await transform(fs.readFileSync(file, 'utf8'), { ...options, loader: 'ts' })
  const imported = []
  const define = { ...constants }
  const body = standard
    .replace(importStatement, (_, byDefault, whole, named, from) => {
      const marker = `LAZY_IMPORT_${imported.push(from) - 1}`
      // Only CommonJS files have a default export here, and it is the whole module.
      for (const name of [byDefault, whole]) if (name) define[name] = marker
      for (const [name, local] of pairsIn(named)) define[local] = `${marker}.${name}`
      return ''
    })
    .replace(exportStatement, (_, list) => {
      return `module.exports = { ${pairsIn(list).map(([local, name]) => `${name}: ${local}`)} };\n`
    })
  // `define` knows which names are the imports, and which are locals that hide them.
  const { code: marked } = await transform(body, { target: options.target, define })
  return [
    // A module that is needed while it is still starting then throws, where it would give undefined.
    exportStatement.test(standard) ? 'module.exports = null;' : '',
    ...imported.map((_, index) => `var imported${index};`),
    marked.replace(/\bLAZY_IMPORT_(\d+)/g, (_, index) => `(imported${index} ??= require(${imported[index]}))`),
  ].join('\n')
}

/** `constants` are the build's own `define`. */
export function onFirstUse(constants) {
  const converted = new Map()
  return {
    name: 'on-first-use',
    setup({ onResolve, onLoad }) {
      // A path from a plugin is not taken for an ES module on the word of package.json.
      onResolve({ filter: /^\..*\.ts$/ }, ({ path: file, resolveDir }) => ({ path: path.resolve(resolveDir, file) }))
      onLoad({ filter: /\.ts$/ }, async ({ path: file }) => {
        if (!converted.has(file)) converted.set(file, toLazyCommonJs(file, constants))
        return { contents: await converted.get(file), loader: 'js' }
      })
    },
  }
}
