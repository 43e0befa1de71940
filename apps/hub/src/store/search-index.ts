/**
 * The FTS5 table `run_search`, which lists each run that is not live under its `place`: a number of its own, at or a
 * little after the millisecond in which it started. FTS5 gives matches in that order, so a search can stop at a page.
 * A write takes the run's place away, and a trigger then takes it out of the index.
 */
import { sql, type RawBuilder } from 'kysely';
import type { WordCounter } from './common-words.ts';
import type { Database } from './database.ts';
import { fieldTerm, termsOfWords, wordsOf, type Field } from './search-terms.ts';

/** One transaction's work, of a few milliseconds. */
const BATCH = { runs: 128, textBytes: 32 * 1024 };

/** Null where the listing is damaged, for which SQLite would fail the whole query. */
const listed = (field: string): RawBuilder<unknown> =>
  sql`iif(json_valid(listing), listing ->> ${sql.lit(`$.${field}`)}, NULL)`;

/** What the filters compare. They read only what the first release stored too. */
export const FIELDS = {
  job: sql`coalesce(job_id, ${listed('slurm.jobId')})`,
  account: listed('job.account'),
  partition: listed('job.partition'),
  verdicts: sql.join(['verdict.tone', 'findingKind', 'advisoryKind'].map(listed)),
  endedAt: sql`coalesce(${listed('endedAt')}, started_at)`,
};

interface Unindexed {
  row: number;
  startedAt: number;
  /** Both are read so that a NUL does not end them. */
  text: ArrayBuffer;
  fields: string;
}

function termsOfFields(fields: string): string {
  const values: (string | number | null)[] = JSON.parse(fields);
  const [owner, categories, job, account, partition, ...verdicts] = values.map((each) => String(each ?? ''));
  const named: [Field, (string | undefined)[]][] = [
    ['owner', [owner]],
    ['category', categories?.split(' ') ?? []],
    // A task of an array is also found by the array's id.
    ['job', [...`${job}_`.matchAll(/[_+]/g)].map(({ index }) => job?.slice(0, index))],
    ['account', [account]],
    ['partition', [partition]],
    ['verdict', verdicts],
  ];
  let terms = fieldTerm('any');
  for (const [field, names] of named)
    for (const name of names) if (name) terms += ` ${fieldTerm(field, name)}`;
  return terms;
}

/** A run whose millisecond is taken tries others, from a range that doubles. */
async function givePlaces(database: Database, runs: Unindexed[]): Promise<[number, Unindexed][]> {
  const waiting = new Map(runs.map((run) => [run.row, run]));
  const placed: [number, Unindexed][] = [];
  for (let range = 1; waiting.size > 0; range *= 2) {
    const tries = [...waiting.values()].map(({ row, startedAt }) => [
      row,
      Math.floor(startedAt) + Math.floor(Math.random() * range),
    ]);
    const { rows } = await sql<{ row: number; place: number }>`
      UPDATE OR IGNORE runs SET place = value ->> 1, ended_at = CAST(${FIELDS.endedAt} AS REAL)
      FROM json_each(${JSON.stringify(tries)}) WHERE runs.rowid = value ->> 0
      RETURNING rowid AS row, place`.execute(database);
    for (const { row, place } of rows) {
      const run = waiting.get(row);
      if (run && waiting.delete(row)) placed.push([place, run]);
    }
  }
  return placed;
}

/** Adds some of the runs that are not in the index, and resolves to whether there were any. */
export async function indexRuns(database: Database, counter: WordCounter, batch = BATCH): Promise<boolean> {
  const unindexed = sql`runs INDEXED BY runs_unindexed WHERE place IS NULL AND is_live = 0`;
  if ((await sql`SELECT 1 FROM ${unindexed} LIMIT 1`.execute(database)).rows.length === 0) return false;
  await database.transaction().execute(async (transaction) => {
    const { job, account, partition, verdicts } = FIELDS;
    const { rows } = await sql<Unindexed>`
      SELECT rowid AS row, started_at, CAST(search_text AS BLOB) AS text,
        json_array(owner, categories, ${job}, ${account}, ${partition}, ${verdicts}) AS fields
      FROM ${unindexed} ORDER BY started_at LIMIT ${batch.runs}`.execute(transaction);
    let bytes = 0;
    const taken = rows.filter(
      ({ text }, index) => (bytes += text.byteLength) <= batch.textBytes || index === 0,
    );
    // FTS5 begins a new segment at each number that is lower than the last.
    const placed = (await givePlaces(transaction, taken)).toSorted(([a], [b]) => a - b);
    const runs = placed.map(([place, { text, fields }]) => ({ place, fields, words: wordsOf(text) }));
    const common = await counter.count(
      transaction,
      runs.map(({ words }) => words),
    );
    const entries = runs.map(({ place, fields, words }) => [
      place,
      `${termsOfWords(words, common)} ${termsOfFields(fields)}`,
    ]);
    await sql`INSERT INTO run_search (rowid, terms)
      SELECT value ->> 0, value ->> 1 FROM json_each(${JSON.stringify(entries)})`.execute(transaction);
  });
  return true;
}

/** How far after its start a run's place is at most. */
export async function greatestShift(database: Database): Promise<number> {
  const { rows } = await sql<{ shift: number | null }>`
    SELECT max(place - started_at) AS shift FROM runs INDEXED BY runs_shifted
    WHERE place - started_at >= 1`.execute(database);
  return Math.ceil(rows[0]?.shift ?? 0);
}

/** The highest places from `low` to `high` of runs that the FTS5 query finds. */
export async function placesWith(
  database: Database,
  match: string,
  { low, high }: { low: number; high: number },
  count: number,
): Promise<number[]> {
  // A number is bound as a real, and FTS5 seeks only to an integer.
  const { rows } = await sql<{ places: string }>`
    SELECT json_group_array(rowid) AS places FROM (
      SELECT rowid FROM run_search WHERE run_search MATCH ${match}
        AND rowid BETWEEN CAST(${low} AS INTEGER) AND CAST(${high} AS INTEGER)
      ORDER BY rowid DESC LIMIT ${count})`.execute(database);
  return JSON.parse(rows[0]?.places ?? '[]');
}
