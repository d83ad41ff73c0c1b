// It takes milliseconds to load, and a run with nothing to do may never start a program.
export = (): typeof import('node:child_process') => require('node:child_process')
