const validTag = /^[\p{L}\p{N}_][\p{L}\p{N}_:.-]*$/u
const validAsciiTag = /^\w[\w:.-]*$/

/** The Unicode pattern is slow to compile, so plain names never reach it. */
export const isTag = (text: string): boolean =>
  validAsciiTag.test(text) || (/[^\0-\x7f]/.test(text) && validTag.test(text))
