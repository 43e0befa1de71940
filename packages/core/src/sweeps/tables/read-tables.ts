/** Finds the benchmark tables in whatever a job printed or somebody saved. It goes by headers, and skips every foreign line. */
import type { BenchUnit } from '../../bench/benchmarks.ts';
import { countLineBreaks } from '../../formats/hostlist.ts';
import { formatBytes, formatCount } from '../../formats/units.ts';
import { RankwatchError } from '../../model/error.ts';
import { limits } from '../../model/limits.ts';
import type { Columns, Dialect, Heading, TableRow } from './dialect.ts';
import { imb } from './imb.ts';
import { nccl } from './nccl.ts';
import { osu } from './osu.ts';

const DIALECTS = [osu, imb, nccl];
const LONGEST_LINE = 1000;
const MAX_WARNINGS = 8;
/** Of Open MPI, Hydra and Slurm. */
const LABEL = /^(?:\[[^[\],]{1,128},(\d+)\]<std\w+>:|\[(\d+)\] |\s*(\d+): )/;
/** A line with neither a digit nor a `#` is no row and no header. */
const USEFUL_LINE = /^[^\r\n\u2028\u2029\d#]*[\d#][^\r\n]*/gm;

/** What `import --json` writes for each table. Scripts depend on it: add fields, never rename one. */
export interface Table extends Heading {
  schemaVersion: 1;
  benchmark: string;
  unit: BenchUnit;
  rows: TableRow[];
  tool: string;
  /** The sizes at which the tool's own check of the data failed. */
  wrongSizes: number[];
  warnings: string[];
}

interface Line {
  number: number;
  text: string;
  /** The rank that the launcher says wrote it. */
  label: string | undefined;
  /** It is the file's last, and no line break follows it. */
  isUnended: boolean;
}

export function readTables(output: string): Table[] {
  const headings = new Map<Dialect, Heading>(
    DIALECTS.map((dialect) => [dialect, { test: '', variant: '', ranks: null }]),
  );
  const sections: {
    dialect: Dialect;
    heading: Heading;
    columns: Columns;
    label: Line['label'];
    body: Line[];
  }[] = [];
  let body: Line[] = [];
  for (const line of cleanLines(output)) {
    if (!line.text.startsWith('#')) {
      if (body === sections.at(-1)?.body) body.push(line);
      continue;
    }
    for (const [dialect, heading] of headings) {
      const [news, columns] = [dialect.headingOf(line.text, heading), dialect.columnsOf(line.text, heading)];
      if (news) headings.set(dialect, { ...heading, ...news });
      if (columns || news?.test !== undefined) body = [];
      if (columns) sections.push({ dialect, heading, columns, label: line.label, body });
    }
  }
  return sections.map(({ dialect, heading, columns, label, body: all }) => ({
    schemaVersion: 1,
    benchmark: columns.benchmark,
    unit: columns.unit,
    ...readRows(
      columns,
      all.filter((line) => line.label === label),
    ),
    tool: dialect.tool,
    ...heading,
  }));
}

function* cleanLines(output: string): Generator<Line> {
  let [number, counted, count] = [1, 0, 0];
  for (const { 0: raw, index } of output.matchAll(USEFUL_LINE)) {
    if (++count > limits.inputLines)
      throw new RankwatchError('usage', `the output has more than ${formatCount(limits.inputLines)} lines`);
    number += countLineBreaks(output, counted, index);
    counted = index + raw.length;
    // oxlint-disable-next-line no-control-regex -- Colours start with an escape.
    const plain = raw.slice(0, LONGEST_LINE).replace(/\u001b\[[\d;]*[mK]|[\uFEFF\u200B\0]/g, '');
    const [prefix = '', ...ranks] = LABEL.exec(plain) ?? [];
    const text = plain
      .slice(prefix.length)
      .replace(/\[[^[\],]{1,128},\d+\]<std\w+>:/g, '')
      .replace(/\s+/g, ' ')
      .trim();
    yield {
      number,
      text,
      label: ranks.find((rank) => rank !== undefined),
      isUnended: counted === output.length,
    };
  }
}

const decimalsOf = ({ text }: Line): number => /\.(\d*)$/.exec(text)?.[1]?.length ?? 0;
const wordCount = ({ text }: Line): number => text.split(' ').length;

function readRows(columns: Columns, lines: Line[]): Pick<Table, 'rows' | 'wrongSizes' | 'warnings'> {
  const [rows, wrongSizes, warnings]: [TableRow[], number[], string[]] = [[], [], []];
  let previous: Line | undefined;
  for (const line of lines) {
    const { isWrong, ...row } = columns.read(line.text.split(' ')) ?? { sizeBytes: -1, value: 0 };
    const isCut =
      line.isUnended &&
      previous &&
      (decimalsOf(line) < decimalsOf(previous) || wordCount(line) < wordCount(previous));
    if (row.sizeBytes >= 0 && !isCut) {
      if (rows.length === limits.pointsPerCell)
        return {
          rows,
          wrongSizes,
          warnings: [...warnings, `rows after the first ${limits.pointsPerCell} are left out`],
        };
      rows.push(row);
      if (isWrong) wrongSizes.push(row.sizeBytes);
      previous = line;
    } else if (warnings.length < MAX_WARNINGS) {
      warnings.push(...whyUnread(line));
    }
  }
  return { rows: columns.finish?.(rows) ?? rows, wrongSizes, warnings };
}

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
      : 'is broken up, or lacks its value';
  return [`line ${number} ${cause}, and is left out`];
}
