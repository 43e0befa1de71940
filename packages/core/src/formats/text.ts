import { RankwatchError } from '../model/error.ts';

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function truncate(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** Makes control and direction characters visible, so that a job's names cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The same for a job's output, which keeps its lines and tabs, and loses its colours. */
export function printableLines(text: string): string {
  // oxlint-disable-next-line no-control-regex -- Colours start with an escape.
  return text.replace(/\u001b\[[\d;]*[mK]|\r(?=\n)/g, '').replace(/[^\n\t]+/g, printable);
}

/** Leaves out an option whose value is null or false. */
export function optionWords(options: Record<string, string | number | boolean | null>): string[] {
  return Object.entries(options).flatMap(([flag, value]) => {
    if (value === null || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
}

/** The command as one would type it in a POSIX shell. */
export function formatCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}

/** Splits a line into words by a shell's rules of quoting. Nothing is expanded. */
export function splitCommand(line: string): string[] {
  const piece = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/gs;
  const words: string[] = [];
  let word: string | undefined;
  for (const [, single, double, escaped, bare, space, stray] of `${line} `.matchAll(piece)) {
    if (stray !== undefined) throw new RankwatchError('usage', 'a quote is not closed');
    if (space !== undefined && word !== undefined) words.push(word);
    const text = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? bare;
    word = text === undefined ? undefined : (word ?? '') + text;
  }
  return word === undefined ? words : [...words, word];
}
