// Passwords and tokens that can be told by their form. A message may repeat whatever a user typed, in any wrong place.
import { redacted } from './wording.ts'

/**
 * Up to the word's last `@`, as a password that is not escaped may hold `/` or `@`. One slash is what is left of a URL
 * that was taken for a path. The length is bounded, or a long word would take quadratic time.
 */
const userAndPassword = /(\w:\/\/?)[^\s/:@[]{0,200}:(?!\d+[/?#'",])\S{0,1000}@/g
/** Hosts of git take a token as the user's name. */
const webUser = /(\bhttps?:\/\/?)[^\s/@]{1,1000}@/gi
const parameter = /([?&][\w-]{0,30}(?:password|token|secret|signature)=)[^\s&'"]+/gi
const ownToken = /bunraku_[\w-]{43}/gi

/** It leaves every line break where it is. */
export function withoutCredentials(text: string): string {
  // Most messages have none of these, and so a short run need not compile the patterns.
  if (!/[@=]|bunraku_/i.test(text)) return text
  return text
    .replace(userAndPassword, `$1${redacted}@`)
    .replace(webUser, `$1${redacted}@`)
    .replace(parameter, `$1${redacted}`)
    .replace(ownToken, redacted)
}
