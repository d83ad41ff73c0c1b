import { readSource, type Files } from '../code/files.ts'
import type { DataFile } from '../data/data-file.ts'
import { parseJson } from '../data/json.ts'
import { parseYaml } from '../data/yaml.ts'
import { readConfig, type Config, type LayerName } from './config.ts'

export type DataFormat = 'yaml' | 'json'

export interface LoadedConfig {
  readonly config: Config
  readonly file: DataFile
}

/** The files of one environment, parsed once and shared between compiles. It holds nothing of any node. */
export class HieraCache {
  private readonly configs = new Map<string, LoadedConfig | undefined>()
  private readonly data = new Map<string, DataFile>()

  config(files: Files, path: string, layer: LayerName): LoadedConfig | undefined {
    const name = `${layer} ${path}`
    if (!this.configs.has(name)) {
      const source = readSource(files, path)
      const file = source && parseYaml(source)
      this.configs.set(name, file && { file, config: readConfig(file, layer) })
    }
    return this.configs.get(name)
  }

  /** A missing file is not remembered: its name comes from a node's facts, so there is no end to them. */
  dataFile(files: Files, path: string, format: DataFormat): DataFile | undefined {
    const name = `${format} ${path}`
    let file = this.data.get(name)
    if (file) return file
    const source = readSource(files, path)
    if (!source) return undefined
    file = format === 'json' ? parseJson(source) : parseYaml(source, { symbols: 'keep' })
    this.data.set(name, file)
    return file
  }
}
