// CommonJS, since only `require` can load a module on first use and still be synchronous.
export = (): typeof import('node:crypto') => require('node:crypto')
