// A CA's folder as Puppet lays it out.
import { createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { diskFiles, readSource } from '../code/files.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { removeIfThere, writeAtomically } from '../host/atomic-write.ts'
import type { AuthorityRecord, CertificateRecord } from '../store/certificates.ts'
import { isCertname, serialOf } from './names.ts'
import { blocksOf, toPem } from './pem.ts'

export type Shelf = 'signed' | 'requests'

/** `2031-01-02T03:04:05UTC`. */
export const puppetTime = (time: Date | number | string): string =>
  new Date(time).toISOString().replace(/\.\d+Z$/, 'UTC')

export class PuppetFolder {
  constructor(readonly root: string) {}

  fault(name: string, message: string, help?: string): Problem {
    return problem('bad-cadir', message, { file: path.join(this.root, name) }, { help })
  }

  read(name: string): string | undefined {
    return readSource(diskFiles, path.join(this.root, name))?.text
  }

  /** Undefined for an empty folder. */
  identity(): Pick<AuthorityRecord, 'key' | 'chain'> | undefined {
    if (diskFiles.kind(this.root) !== 'directory')
      throw problem('bad-cadir', `The cadir ${this.root} does not exist`, undefined, {
        help: "Name Puppet's CA folder, or an empty folder to put the CA in.",
      })
    const [certificates, keyText] = [this.read('ca_crt.pem'), this.read('ca_key.pem')]
    if (certificates === undefined && fs.readdirSync(this.root).length === 0) return undefined
    if (certificates === undefined) throw this.fault('', 'This folder has no ca_crt.pem, so it is not a Puppet CA')
    if (keyText === undefined) throw this.fault('', "This folder lacks ca_key.pem, the CA's key")
    const key = this.parse('ca_key.pem', 'a private key with no passphrase', () => createPrivateKey(keyText))
    const chain = this.parse('ca_crt.pem', 'certificates in PEM', () =>
      blocksOf('CERTIFICATE', certificates).map((bytes) => new X509Certificate(bytes)),
    )
    const own = chain.find((certificate) => certificate.checkPrivateKey(key))
    if (!own) throw this.fault('ca_crt.pem', 'No certificate in this file belongs to ca_key.pem')
    const ordered = [own, ...chain.filter((certificate) => certificate !== own)]
    return {
      key: key.export({ type: key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs1', format: 'pem' }).toString(),
      chain: ordered.map(({ raw }) => toPem('CERTIFICATE', raw)).join(''),
    }
  }

  nextSerial(): string {
    const text = this.read('serial')?.trim() || '1'
    if (!/^[\da-f]+$/i.test(text)) throw this.fault('serial', 'This file must hold a number in hexadecimal')
    return serialOf(text)
  }

  /** All that the CA has ever signed, without the certificates themselves. */
  inventory(): CertificateRecord[] {
    const lines = (this.read('inventory.txt') ?? '').matchAll(
      /^0x([\da-f]+) \S+ (\S+?)(?:UTC|GMT|Z) .*?CN=([^/\r\n]+)/gim,
    )
    return [...lines].map(([, serial, notAfter, certname]) => ({
      serial: serialOf(serial!),
      certname: certname!,
      pem: '',
      notAfter: Date.parse(`${notAfter}Z`) || 0,
    }))
  }

  /** Each file's text, by certname. */
  shelf(shelf: Shelf): Map<string, string> {
    const folder = path.join(this.root, shelf)
    const files =
      diskFiles.kind(folder) === 'directory' ? fs.readdirSync(folder).filter((file) => file.endsWith('.pem')) : []
    return new Map(files.map((file) => [file.slice(0, -4), diskFiles.bytes(path.join(folder, file))?.toString() ?? '']))
  }

  /** Makes an empty folder a CA. */
  create({ key, chain }: AuthorityRecord): void {
    this.write('ca_key.pem', key, 0o600)
    this.write('ca_pub.pem', createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString())
    this.write('inventory.txt', '')
    this.write('ca_crt.pem', chain)
    for (const shelf of ['signed', 'requests'] as const) this.makeShelf(shelf)
  }

  saveSerial(serial: string): void {
    this.write('serial', serial.padStart(4, '0'))
  }

  addToInventory(certificates: readonly CertificateRecord[]): void {
    const lines = certificates.map(({ pem, serial }) => {
      const { validFrom, validTo, subject } = new X509Certificate(pem)
      return `0x${serial.padStart(4, '0')} ${puppetTime(validFrom)} ${puppetTime(validTo)} /${subject.replaceAll('\n', '/')}\n`
    })
    this.write('inventory.txt', (this.read('inventory.txt') ?? '').replace(/[^\n]$/, '$&\n') + lines.join(''))
  }

  /** With no text, removes the file. */
  put(shelf: Shelf, certname: string, pem: string | undefined): void {
    if (!isCertname(certname)) return
    if (pem === undefined) return removeIfThere(path.join(this.root, shelf, `${certname}.pem`))
    this.makeShelf(shelf)
    this.write(`${shelf}/${certname}.pem`, pem)
  }

  /** Puppet's user must still be able to use the folder after root has written there. */
  write(name: string, text: string, mode = 0o640): void {
    const file = path.join(this.root, name)
    const old = fs.statSync(file, { throwIfNoEntry: false })
    if (old && fs.readFileSync(file, 'utf8') === text) return
    const { uid, gid } = old ?? fs.statSync(this.root)
    writeAtomically(file, text, { mode: old ? old.mode & 0o777 : mode, ...(process.getuid?.() === 0 && { uid, gid }) })
  }

  private makeShelf(shelf: Shelf): void {
    const made = fs.mkdirSync(path.join(this.root, shelf), { recursive: true })
    if (made === undefined || process.getuid?.() !== 0) return
    const { uid, gid } = fs.statSync(this.root)
    fs.chownSync(made, uid, gid)
  }

  private parse<T>(name: string, expected: string, read: () => T): T {
    try {
      return read()
    } catch {
      throw this.fault(name, `This file must hold ${expected}`)
    }
  }
}
