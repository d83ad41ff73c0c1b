import { collectionFunctions } from './collections.ts'
import { digestFunctions } from './digests.ts'
import type { FunctionFamily } from './function.ts'
import { iterationFunctions } from './iteration.ts'
import { numberFunctions } from './numbers.ts'
import { orderingFunctions } from './ordering.ts'
import { patternFunctions } from './patterns.ts'
import { stringFunctions } from './strings.ts'
import { treeFunctions } from './trees.ts'
import { typingFunctions } from './typing.ts'

/** The core functions that touch neither the catalog nor any file. */
export const pureFunctions: FunctionFamily = {
  ...collectionFunctions,
  ...digestFunctions,
  ...iterationFunctions,
  ...numberFunctions,
  ...orderingFunctions,
  ...patternFunctions,
  ...stringFunctions,
  ...treeFunctions,
  ...typingFunctions,
}
