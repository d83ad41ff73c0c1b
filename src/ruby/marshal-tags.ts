const code = (letter: string): number => letter.charCodeAt(0)

/** The type bytes of Ruby's Marshal format that the two sides use. */
export const tags = {
  nil: code('0'),
  true: code('T'),
  false: code('F'),
  fixnum: code('i'),
  bignum: code('l'),
  plus: code('+'),
  minus: code('-'),
  float: code('f'),
  ivars: code('I'),
  string: code('"'),
  symbol: code(':'),
  symbolLink: code(';'),
  link: code('@'),
  array: code('['),
  hash: code('{'),
  user: code('u'),
} as const
