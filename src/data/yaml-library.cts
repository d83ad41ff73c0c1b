// CommonJS, since only `require` can load a package on first use and still be synchronous.
let library: typeof import('yaml') | undefined
export = (): typeof import('yaml') => (library ??= require('yaml'))!
