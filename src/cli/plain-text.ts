// Names, places and times, as the commands print them.

/** Text from a node, which must not be able to steer the operator's terminal or fake a line. */
export const harmless = (text: string): string => text.replace(/\p{Cc}+/gu, ' ')

/** A file or a place below the current folder is shown relative to it. */
export function shortPath(file: string, cwd = process.cwd()): string {
  return file.startsWith(`${cwd}/`) ? file.slice(cwd.length + 1) : file
}

export const shortTime = (time: string): string => time.replace(/\.\d+/, '')
