// Most runs glob nothing. A `require` inside a function is what makes the bundle put off loading the library.
export = (): typeof import('tinyglobby') => require('tinyglobby')
