/** Finds the benchmark tables in whatever a job printed or somebody saved. It goes by headers, and skips every foreign line. */
import { formatBytes, formatCount } from '../../formats/units.ts';
import { RankwatchError } from '../../model/error.ts';
import { limits } from '../../model/limits.ts';
import type { Dialect, Header } from './dialect.ts';
import { followImb } from './imb.ts';
import { Lines, type Line } from './lines.ts';
import { followNccl } from './nccl.ts';
import { followOsu } from './osu.ts';
import type { Table } from './table.ts';

const MAX_WARNINGS = 8;

/** A header and what has been read below it. */
interface Section {
  dialect: Dialect;
  header: Header;
  start: Line;
  lastRow: Line | undefined;
  byVariant: Map<string, Pick<Table, 'rows' | 'wrongSizes'>>;
  warnings: string[];
  hasFailedCheck: boolean;
}

/** Takes output of any length, in pieces, and keeps only the figures. */
export class TableReader {
  /** Why it stopped reading, if the output has more figures than it may keep. */
  excess: string | null = null;

  #lineCount = 0;
  readonly #dialects = [followOsu(), followImb(), followNccl()];
  readonly #lines = new Lines();
  readonly #sections: Section[] = [];
  #open: Section | undefined;
  #tableCount = 0;
  #rowCount = 0;

  write(piece: string, maxLines = Infinity): void {
    for (const line of this.#lines.take(piece)) {
      if (++this.#lineCount > maxLines) this.excess ??= `more than ${formatCount(maxLines)} lines`;
      if (this.excess !== null) return;
      this.#take(line);
    }
  }

  end(): Table[] {
    if (this.excess === null) this.#take(this.#lines.last());
    return this.#sections.flatMap(tablesOf);
  }

  #take(line: Line): void {
    const [{ text, label }, last] = [line, this.#sections.at(-1)];
    if (last?.dialect.failedCheck?.test(text)) last.hasFailedCheck = true;
    else if (text.startsWith('#') || text.startsWith('Group #')) this.#hear(line);
    else if (this.#open && label === this.#open.start.label && /^\d/.test(text))
      this.#readRow(this.#open, line);
    if (this.#tableCount > limits.outputTables)
      this.excess = `more than ${formatCount(limits.outputTables)} tables`;
    if (this.#rowCount > limits.outputRows) this.excess = `more than ${formatCount(limits.outputRows)} rows`;
  }

  #hear(start: Line): void {
    for (const dialect of this.#dialects) {
      const header = dialect.hear(start.text);
      if (header === 'end') this.#open = undefined;
      if (typeof header !== 'object') continue;
      const nothing = { lastRow: undefined, byVariant: new Map(), warnings: [], hasFailedCheck: false };
      this.#open = { dialect, header, start, ...nothing };
      this.#sections.push(this.#open);
      this.#tableCount++;
    }
  }

  #readRow(section: Section, line: Line): void {
    const { header, lastRow, byVariant, warnings } = section;
    const isApart = lastRow !== undefined && line.number > lastRow.number + 1;
    const figures = isCut(line, lastRow) ? [] : header.read(line.text.split(' '), isApart);
    if (figures.length > 0) section.lastRow = line;
    else if (warnings.length < MAX_WARNINGS) warnings.push(...whyUnread(line));
    for (const { variant, isWrong, ...row } of figures) {
      const table = byVariant.get(variant) ?? { rows: [], wrongSizes: [] };
      if (byVariant.size > 0 && !byVariant.has(variant)) this.#tableCount++;
      byVariant.set(variant, table);
      if (isWrong) table.wrongSizes.push(row.sizeBytes);
      const isKept = table.rows.length < limits.pointsPerCell;
      const tooLong = `rows after the first ${limits.pointsPerCell} are left out`;
      if (isKept) table.rows.push(row);
      else if (!warnings.includes(tooLong)) warnings.push(tooLong);
      if (isKept || isWrong) this.#rowCount++;
    }
  }
}

/** Of a whole file. */
export function readTables(output: string): Table[] {
  const reader = new TableReader();
  reader.write(output, limits.inputLines);
  const tables = reader.end();
  if (reader.excess !== null) throw new RankwatchError('usage', `the output has ${reader.excess}`);
  return tables;
}

/** A header with no row gives one empty table. */
function tablesOf({ dialect, header, start, byVariant, warnings, hasFailedCheck }: Section): Table[] {
  const { benchmark, unit, test, ranks } = header;
  if (byVariant.size === 0) byVariant.set(header.variant, { rows: [], wrongSizes: [] });
  const namesSizes = [...byVariant.values()].some(({ wrongSizes }) => wrongSizes.length > 0);
  return [...byVariant].map(([variant, { rows, wrongSizes }], index) => ({
    schemaVersion: 1,
    benchmark,
    unit,
    rows: header.finish?.(rows) ?? rows,
    hasWrongData: namesSizes ? wrongSizes.length > 0 : hasFailedCheck,
    wrongSizes,
    warnings: index === 0 ? warnings : [],
    tool: dialect.tool,
    test,
    variant,
    ranks,
    line: start.number,
  }));
}

const decimalsOf = ({ text }: Line): number => /\.(\d*)$/.exec(text)?.[1]?.length ?? 0;
const wordCount = ({ text }: Line): number => text.split(' ').length;

const isCut = (line: Line, lastRow: Line | undefined): boolean =>
  line.isUnended &&
  lastRow !== undefined &&
  (decimalsOf(line) < decimalsOf(lastRow) || wordCount(line) < wordCount(lastRow));

/** Nothing for a line that never was a row. */
function whyUnread({ text, number, isUnended }: Line): string[] {
  const [, size, rest = ''] = /^(\d+)(?: (.*))?$/.exec(text) ?? [];
  if (size === undefined) return [];
  if (/time-out|out-of-mem/.test(rest))
    return [
      `line ${number}: the benchmark skipped ${formatBytes(Number(size))} (${/time-out/.test(rest) ? 'time-out' : 'out of memory'})`,
    ];
  if (/^[a-z]{2,} [a-z]/i.test(rest)) return [];
  const cause = isUnended
    ? 'is cut off'
    : /\d,\d/.test(rest)
      ? 'has a decimal comma'
      : 'is broken up, out of order, or lacks its value';
  return [`line ${number} ${cause}, and is left out`];
}
