/** Fits lines to a terminal of 24 by 80, counting the rows that they take as they wrap. */
import { printable } from '../../formats/text.ts';

export const SCREEN_ROWS = 24;
const SCREEN_COLUMNS = 80;

/** What the command puts before each of its own lines. */
export const LINE_PREFIX = 'rankwatch: ';

/** The last still has room for the end of a site: `…solver.f90:1234),`. */
const WORD_LENGTHS = [96, 64, 48, 32];

const utf8 = new TextEncoder();

/** By bytes, which no character has fewer of than columns, and which a pager in the C locale counts too. */
const rowsOfLine = (line: string): number =>
  Math.ceil(utf8.encode(LINE_PREFIX + printable(line)).length / SCREEN_COLUMNS);

export function countRows(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + rowsOfLine(line), 0);
}

/** Long names lose their middles first, so that the sentence and its line numbers stay. Only then is its end cut. */
export function fitLine(line: string, maxRows: number): string {
  let fitted = line;
  for (const length of WORD_LENGTHS) {
    if (rowsOfLine(fitted) <= maxRows) return fitted;
    fitted = line.replace(/\S+/g, (word) => withoutMiddle(word, length));
  }
  if (rowsOfLine(fitted) <= maxRows) return fitted;
  const kept = Array.from(fitted).slice(0, maxRows * SCREEN_COLUMNS - LINE_PREFIX.length - 1);
  while (rowsOfLine(`${kept.join('')}…`) > maxRows) kept.pop();
  return `${kept.join('')}…`;
}

function withoutMiddle(word: string, length: number): string {
  const characters = Array.from(word);
  if (characters.length <= length) return word;
  const start = Math.floor(length / 3);
  return [...characters.slice(0, start), '…', ...characters.slice(start + 1 - length)].join('');
}

/** One row, for whatever was left out or shortened. */
export function whereTheRestIs(what: string): string {
  return `  (${what}: see the dashboard or the report)`;
}
