// Most runs never need it. A `require` inside a function is what makes the bundle put off loading it.
export = { oniguruma: (): typeof import('oniguruma-to-es') => require('oniguruma-to-es') }
