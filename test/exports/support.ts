// A site whose nodes compile in this process against a real store, as they would on a server.
import assert from 'node:assert/strict'
import { LoadedCode } from '../../src/apply/loaded-code.ts'
import { thisMachine } from '../../src/apply/machine.ts'
import { Site } from '../../src/apply/site.ts'
import { catalogToJson } from '../../src/catalog/json-writer.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { answerFleet } from '../../src/store/answers.ts'
import { packCatalog } from '../../src/store/catalogs/pack.ts'
import { toHash } from '../../src/library/convert.ts'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { folderWith } from '../support.ts'

const hermetic = { environmentpath: '', basemodulepath: '', vendormoduledir: '', hiera_config: '' }

export const settingsWith = (given = {}) =>
  new Settings(new Map(Object.entries({ ...hermetic, ...given })), thisMachine())

export class StoredSite {
  /** Each question that the latest compile put to the store. */
  questions = []

  constructor({ store, clock }, { files = {}, settings = {} } = {}) {
    Object.assign(this, { store, clock, files, settings: settingsWith(settings) })
  }

  /** Compiles `code` for a node and records the catalog. */
  async serve(node, code, { facts = {}, extensions = {} } = {}) {
    const path = folderWith({ 'environment.conf': '', 'manifests/site.pp': code, ...this.files })
    const site = new Site({ path, node, facts: toHash(facts), settings: this.settings, log: new MemoryLog() })
    const loaded = new LoadedCode(site.environment, { settings: this.settings, log: site.log, certname: 'server' })
    loaded.serveFacts(site.node.facts)
    try {
      const { catalog, compiler, log } = await this.compile(loaded, site.node)
      const showFile = (file) => file.replace(path, '')
      const { bytes, packed } = packCatalog(catalog, compiler, showFile)
      const json = bytes.toString()
      assert.equal(json, catalogToJson(catalog, showFile))
      const factsJson = JSON.stringify({ name: node, values: facts })
      this.clock.now += 1000
      const served = { environment: 'production', release: 'r', uuid: catalog.uuid, facts: factsJson }
      await this.store.nodes.recordCatalog(node, { ...served, packed, extensions })
      const resources = JSON.parse(json).resources.slice(3)
      const referenceTo = ({ type, title }) => `${type}[${title}]`
      return {
        uuid: catalog.uuid,
        edges: catalog.edges.map(({ source, target }) => `${referenceTo(source)} ${referenceTo(target)}`),
        resources,
        order: resources.map(referenceTo).join(' '),
        find: (reference) => resources.find((each) => referenceTo(each) === reference),
        notices: log.entries.map(({ message }) => message),
        warnings: log.diagnostics,
      }
    } finally {
      loaded.bridge.close()
    }
  }

  async query(query) {
    const text = typeof query === 'string' ? query : JSON.stringify(query)
    return JSON.parse(await answerFleet(this.store, this.settings, { kind: 'pql', query: text }))
  }

  /** A compile cannot wait for a promise, so it begins again each time that it has had to ask something new. */
  async compile(loaded, node) {
    const answers = new Map()
    for (let round = 0; round < 50; round++) {
      this.questions = []
      const askFleet = (question) => {
        this.questions.push(question)
        const answer = answers.get(JSON.stringify(question)) ?? new Problem([{ code: 'unanswered', message: '' }])
        if (answer instanceof Error) throw answer
        return answer
      }
      const log = new MemoryLog()
      const compiler = loaded.startCompile(node, log, { askFleet })
      try {
        return { catalog: loaded.compile(compiler, { version: '1', codeId: null }), compiler, log }
      } catch (thrown) {
        if (thrown.diagnostics?.[0].code !== 'unanswered') throw thrown
        const question = this.questions.at(-1)
        answers.set(JSON.stringify(question), await answerFleet(this.store, this.settings, question).catch((e) => e))
      }
    }
    throw new Error('The compile never stops asking')
  }
}
