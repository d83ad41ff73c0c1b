// A node's keys and certificates, where Puppet keeps them.
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { problem } from '../diagnostics/diagnostic.ts'
import { writeAtomically } from '../host/atomic-write.ts'

export type SslFile = 'ca' | 'crl' | 'key' | 'request' | 'certificate'

/** TLS reads only the first of several lists in one text. */
export const pemBlocks = (text: string): string[] => text.match(/-----BEGIN [^-]+-----[^-]+-----END [^-]+-----/g) ?? []

export class Ssldir {
  readonly paths: Readonly<Record<SslFile, string>>

  constructor(folder: string, certname: string) {
    if (!/^[a-z0-9_][a-z0-9_.@:+=-]*$/.test(certname) || certname === 'ca') {
      const help = "Use lower-case letters, digits, dots, dashes and underscores, and not 'ca'."
      throw problem('bad-setting', `'${certname}' cannot be a certname`, undefined, { help })
    }
    this.paths = {
      ca: `${folder}/certs/ca.pem`,
      crl: `${folder}/crl.pem`,
      key: `${folder}/private_keys/${certname}.pem`,
      request: `${folder}/certificate_requests/${certname}.pem`,
      certificate: `${folder}/certs/${certname}.pem`,
    }
  }

  read(file: SslFile): string | undefined {
    try {
      return fs.readFileSync(this.paths[file], 'utf8')
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code === 'ENOENT') return undefined
      throw problem('ssl-unreadable', `Could not read ${this.paths[file]}: ${(thrown as Error).message}`)
    }
  }

  /** Reads a file with `parse`, whose faults are put down to that file. */
  parse<T>(file: SslFile, parse: (pem: string) => T): T {
    const pem = this.read(file)
    try {
      return parse(pem ?? '')
    } catch {
      const help = 'Restore it, or enrol the node again with an empty ssldir.'
      throw problem('ssl-damaged', `${this.paths[file]} is ${pem === undefined ? 'missing' : 'damaged'}`, undefined, {
        help,
      })
    }
  }

  write(file: SslFile, pem: string): void {
    const path = this.paths[file]
    try {
      fs.mkdirSync(dirname(dirname(this.paths.key)), { recursive: true, mode: 0o755 })
      fs.mkdirSync(dirname(path), { recursive: true, mode: file === 'key' ? 0o700 : 0o755 })
      // A Puppet server on this machine may read the same files as its own user.
      const old = process.geteuid?.() === 0 ? fs.statSync(path, { throwIfNoEntry: false }) : undefined
      writeAtomically(path, pem, { mode: file === 'key' ? 0o600 : 0o644, uid: old?.uid, gid: old?.gid })
    } catch (thrown) {
      throw problem('ssl-unwritable', `Could not write ${path}: ${(thrown as Error).message}`)
    }
  }
}
