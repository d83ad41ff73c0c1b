import type { FunctionFamily } from './function.ts'

/** The core functions that touch neither the catalog nor any file. */
export const pureFunctions: FunctionFamily = {}
