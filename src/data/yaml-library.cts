// CommonJS, since only `require` can load a package on first use and still be synchronous.
export = (): typeof import('yaml') => require('yaml')
