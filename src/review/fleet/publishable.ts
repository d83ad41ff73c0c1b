import { withoutCredentials } from '../../diagnostics/credentials.ts'
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import { masked } from '../../diagnostics/mask.ts'

/** A review is often posted where many can read it. And its messages may repeat facts, which must not steer a terminal. */
export const publishableText = (text: string): string => withoutCredentials(text.replace(/[^\P{Cc}\n\t]/gu, ' '))

export const publishable = (fault: Diagnostic): Diagnostic => masked(fault, publishableText)
