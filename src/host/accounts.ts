import { readOptional } from './read-optional.ts'
import { query } from './process.ts'

export interface User {
  readonly name: string
  readonly uid: number
  readonly gid: number
  readonly comment: string
  readonly home: string
  readonly shell: string
}

export interface Group {
  readonly name: string
  readonly gid: number
  readonly members: readonly string[]
}

/** Ages are in days, and -1 where the field is empty. */
export interface Shadow {
  readonly password: string
  readonly minAge: number
  readonly maxAge: number
  readonly warnDays: number
  /** In days since 1970. */
  readonly expiry: number
}

/** Lines that start with + or - belong to NIS. */
function records(text = ''): string[][] {
  return text.split('\n').flatMap((line) => (/^[^#+-].*:/.test(line) ? [line.split(':')] : []))
}

/** One database: its file, read once, and then the name service for what the file lacks. */
class Table<Entry> {
  readonly local: Entry[] = []
  private readonly inFile = new Map<string | number, Entry>()
  private readonly elsewhere = new Map<string | number, Entry | undefined>()

  constructor(
    etc: string,
    private readonly database: string,
    private readonly parse: (fields: string[]) => Entry,
    private readonly hasNameService: () => boolean,
  ) {
    for (const fields of records(readOptional(`${etc}/${database}`))) {
      const entry = parse(fields)
      this.local.push(entry)
      for (const key of [fields[0]!, Number(fields[2])]) if (!this.inFile.has(key)) this.inFile.set(key, entry)
    }
  }

  find(key: string | number, localOnly = false): Entry | undefined {
    const entry = this.inFile.get(key)
    if (entry || localOnly) return entry
    if (!this.elsewhere.has(key)) {
      const [fields] = this.hasNameService() ? records(query(['getent', this.database, '--', String(key)]).stdout) : []
      this.elsewhere.set(key, fields && this.parse(fields))
    }
    return this.elsewhere.get(key)
  }
}

const toUser = ([name = '', , uid, gid, comment = '', home = '', shell = '']: string[]): User => ({
  name,
  uid: Number(uid),
  gid: Number(gid),
  comment,
  home,
  shell,
})

const toGroup = ([name = '', , gid, members]: string[]): Group => ({
  name,
  gid: Number(gid),
  members: members ? members.split(',') : [],
})

const days = (field: string | undefined): number => (field ? Number(field) : -1)

const toShadow = ([, password = '', , min, max, warn, , expiry]: string[]): Shadow => ({
  password,
  minAge: days(min),
  maxAge: days(max),
  warnDays: days(warn),
  expiry: days(expiry),
})

/** The account databases as they are at one moment. Each is read when it is first needed. */
export class Accounts {
  private userTable: Table<User> | undefined
  private groupTable: Table<Group> | undefined
  private shadowTable: Table<Shadow> | undefined
  private memberships: Map<string, Group[]> | undefined

  constructor(private readonly etc = '/etc') {}

  get users(): Table<User> {
    return (this.userTable ??= this.table('passwd', toUser))
  }

  get groups(): Table<Group> {
    return (this.groupTable ??= this.table('group', toGroup))
  }

  /** Only root may read it. */
  shadow(name: string): Shadow | undefined {
    return (this.shadowTable ??= this.table('shadow', toShadow)).find(name)
  }

  /** The local groups that list a user as a member. */
  groupsOf(name: string): readonly Group[] {
    if (!this.memberships) {
      this.memberships = new Map()
      for (const group of this.groups.local) {
        for (const member of group.members) this.memberships.set(member, [...this.groupsOf(member), group])
      }
    }
    return this.memberships.get(name) ?? []
  }

  /** All the groups that a login would give the user. */
  groupIdsOf({ name, gid }: User): number[] {
    const listed = this.groupsOf(name).map((group) => group.gid)
    const served = this.hasNameService('group') ? (query(['id', '-G', '--', name]).stdout.match(/\d+/g) ?? []) : []
    return [...new Set([gid, ...listed, ...served.map(Number)])]
  }

  /** The lowest number that is given to people. */
  firstOrdinaryUid(): number {
    return Number(/^\s*UID_MIN\s+(\d+)/m.exec(readOptional(`${this.etc}/login.defs`) ?? '')?.[1] ?? 1000)
  }

  private table<Entry>(database: string, parse: (fields: string[]) => Entry): Table<Entry> {
    return new Table(this.etc, database, parse, () => this.hasNameService(database))
  }

  private hasNameService(database: string): boolean {
    const line = new RegExp(`^${database}:([^#\n]*)`, 'm').exec(readOptional(`${this.etc}/nsswitch.conf`) ?? '')
    return line !== null && line[1]!.trim() !== 'files'
  }
}
