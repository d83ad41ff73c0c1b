import { Binary } from '../values/value.ts'

/** A Ruby string that is not UTF-8, such as a decoded keytab. It acts as a Binary, and goes back to Ruby as it came. */
export class RawString extends Binary {}
