// Most runs need none of these. A `require` inside a function is what makes the bundle put off loading one.
export = {
  oniguruma: (): typeof import('oniguruma-to-es') => require('oniguruma-to-es'),
  crypto: (): typeof import('node:crypto') => require('node:crypto'),
}
