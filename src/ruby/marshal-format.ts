// What the reader and the writer of Ruby's Marshal format 4.8 share. Both hold a document as text with a character for
// each byte: most of it is ASCII, which so goes in and out with no copy, and a whole document can be a key of a Map.

export const version = '\x04\x08'

/** The type bytes that the two sides use. */
export const tags = {
  nil: '0',
  true: 'T',
  false: 'F',
  fixnum: 'i',
  bignum: 'l',
  float: 'f',
  ivars: 'I',
  string: '"',
  symbol: ':',
  symbolLink: ';',
  link: '@',
  array: '[',
  hash: '{',
  user: 'u',
} as const

const beyondAscii = /[^\0-\x7f]/

export const toBytes = (text: string): string => (beyondAscii.test(text) ? Buffer.from(text).toString('latin1') : text)

export const fromBytes = (bytes: string): string =>
  beyondAscii.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes

/** The lowest first. */
export const fourBytes = (value: number): string =>
  String.fromCharCode(value & 0xff, (value >> 8) & 0xff, (value >> 16) & 0xff, (value >> 24) & 0xff)
