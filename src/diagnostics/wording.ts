/** What stands for a secret in all output. */
export const redacted = '[redacted]'

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`
