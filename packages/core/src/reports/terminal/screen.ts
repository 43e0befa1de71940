/** Fits lines to a terminal of 24 by 80, counting the rows that they take as they wrap. */
import { printable } from '../../formats/text.ts';

export const SCREEN_ROWS = 24;
const SCREEN_COLUMNS = 80;

/** What the command puts before each of its own lines. */
export const LINE_PREFIX = 'rankwatch: ';

/** The last still has room for the end of a site: `…solver.f90:1234),`. */
const WORD_LENGTHS = [96, 64, 48, 32];

const WIDE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{Emoji_Presentation}\u3000-\u303f\uff00-\uff60]/u;

function rowsOfLine(line: string): number {
  let [rows, column] = [1, LINE_PREFIX.length];
  for (const character of printable(line)) {
    const width = WIDE.test(character) ? 2 : 1;
    if (column + width > SCREEN_COLUMNS) [rows, column] = [rows + 1, 0];
    column += width;
  }
  return rows;
}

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
