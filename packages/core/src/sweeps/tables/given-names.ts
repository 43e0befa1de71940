/** A file has no command to say which test it holds. Where its text does not say either, its user must. */
import { groupBy } from '../../collections/memo.ts';
import { countOf } from '../../formats/units.ts';
import { RankwatchError } from '../../model/error.ts';
import { listOf, slugOf } from './dialect.ts';
import { nameCollective } from './nccl.ts';
import { nameOsuProgram } from './osu.ts';
import { nameTable } from './series.ts';
import type { Table } from './table.ts';

const LISTED = 6;

export interface GivenNames {
  /** One for each table that needs one, in their order. */
  tests: string[];
  /** Tables that read alike are repeats of one test. */
  areRepeats: boolean;
}

export const keyOfTable = (table: Table): string => `${table.tool} ${nameTable(table)}`;

/** What needs one name each: a printed table, or its repeats. Each is given by the tests under its headers. */
export function tablesToName(tables: readonly Table[], areRepeats: boolean): Table[][] {
  const alike = groupBy(tables, keyOfTable);
  const isAmbiguous = (table: Table): boolean =>
    table.test === '' || (!areRepeats && (alike.get(keyOfTable(table))?.length ?? 0) > 1);
  const printed = [...groupBy(tables, ({ line }) => line).values()].filter((some) => some.some(isAmbiguous));
  if (!areRepeats) return printed;
  return [...groupBy(printed, (some) => some.map(keyOfTable).join()).values()].map((same) => same.flat());
}

/** Throws a usage error that says what to add. Tables that come out with one name are repeats. */
export function withGivenNames(tables: readonly Table[], { tests, areRepeats }: GivenNames): Table[] {
  const unnamed = tablesToName(tables, areRepeats);
  if (unnamed.length > 0 && unnamed.length !== tests.length)
    throw new RankwatchError('usage', askForNames(unnamed, tests.length));
  const names = new Map(unnamed.flatMap((some, index) => some.map((table) => [table, tests[index]])));
  const named = tables.map((table) => rename(table, names.get(table)));
  for (const [first, ...others] of groupBy(named, keyOfTable).values()) {
    const other = others.find(({ unit }) => unit !== first?.unit);
    if (first && other)
      throw new RankwatchError(
        'usage',
        `the tables at lines ${first.line} and ${other.line} are in ${first.unit} and ${other.unit}, so they need different names`,
      );
  }
  return named;
}

function rename(table: Table, name: string | undefined): Table {
  if (name === undefined) return table;
  if (table.test !== '') return { ...table, variant: listOf(table.variant, name) };
  const nameOf = { 'nccl-tests': nameCollective, OSU: nameOsuProgram }[table.tool] ?? slugOf;
  return { ...table, test: name, benchmark: nameOf(name) };
}

function askForNames(unnamed: Table[][], givenCount: number): string {
  const tables = unnamed.flatMap(([first]) => first ?? []);
  const lines = tables.slice(0, LISTED).map(({ line }) => line);
  const where = `${lines.join(', ')}${tables.length > LISTED ? ' and more' : ''}`;
  const given = givenCount > 0 ? `, but --test gives ${countOf(givenCount, 'name')}` : '';
  if (tables.length === 1) {
    const sample = tables[0]?.tool === 'nccl-tests' ? 'all_reduce_perf' : 'latency';
    return `the table at line ${where} does not say which test it is${given}; name it, as in --test ${sample}`;
  }
  const problem = tables.every(({ test }) => test !== '')
    ? 'do not say how their tests differ'
    : 'do not say which tests they are';
  const repeats = new Set(tables.map(keyOfTable)).size < tables.length;
  return `the ${tables.length} tables at lines ${where} ${problem}${given}; name each in order, as in --test first,second${repeats ? ', or add --repeats if those that read alike are one test' : ''}`;
}
