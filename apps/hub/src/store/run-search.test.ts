import {
  categoriesOf,
  isListingOf,
  jobSchema,
  searchWords,
  statusLabels,
  verdictLabel,
  type RunListing,
} from '@rankwatch/core';
import { seededRandom } from '@rankwatch/core/testing';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { databaseIn, entryOf, storeIn } from '../testing/stores.ts';
import { backUpStore } from './backup.ts';
import { migrate, migrations } from './migrations.ts';
import { rowOf, type RunEntry, type RunQuery, type RunStore } from './run-store.ts';

const HOUR_MS = 3_600_000;
const WORDS = [
  ...'melt smelter ab ba aba bab é naïve 計算 🙂x a.out ./a-b 100% a_b NEAR( OR "quoted" c* ^d -e f:g'.split(
    ' ',
  ),
  "it's",
  '5000000',
  'n500001x50',
  `${'long'.repeat(20)}er`,
  `${'long'.repeat(20)}est`,
];
const [OWNERS, HOSTS] = [
  ['ada', 'Ada', 'bob smith'],
  ['n1', 'n10', 'N2', 'gpu-1.site'],
];
const [JOBS, ACCOUNTS] = [
  ['5', '5_1', '5_10', '5+1', '55'],
  ['chem', 'chem2', 'a "b"'],
];
const TONES = ['healthy', 'stuck', 'failed'] as const;

function generator(seed: number) {
  const random = seededRandom(seed);
  const below = (count: number): number => Math.floor(random() * count);
  const pick = <Value>(values: readonly Value[]): Value => values[below(values.length)];
  const maybe = <Value>(value: Value): Value | undefined => (random() < 0.2 ? value : undefined);
  // Many runs start in the same millisecond, or in the next ones.
  const time = (): number => below(12) * 12 * HOUR_MS + pick([0, 0, 0, 0.5, 1, 2]);

  function entry(index: number): RunEntry {
    const [id, startedAt, host, isRunning] = [`run${1000 + index}`, time(), pick(HOSTS), random() < 0.1];
    const listing: Partial<RunListing> = {
      startedAt,
      owner: pick(OWNERS),
      status: isRunning ? 'running' : 'finished',
      endedAt: isRunning ? null : startedAt + pick([0, 1, 24, 25, 90]) * HOUR_MS,
      verdict: { tone: pick(TONES), sentence: '' },
      findingKind: maybe('deadlock') ?? null,
      job: jobSchema.parse({ scheduler: 'slurm', id: pick(JOBS), account: pick(ACCOUNTS) }),
      hostlist: host,
    };
    const searchText = [id, pick(WORDS), pick(WORDS), maybe('ranks') ?? 'melt a.out', pick(HOSTS), host]
      .join(' ')
      .toLowerCase();
    return entryOf(id, listing, { searchText, jobId: listing.job?.id });
  }

  function part(): string {
    const letters = Array.from(pick(WORDS) + (maybe(pick(WORDS)) ?? ''));
    return letters
      .slice(below(letters.length))
      .slice(0, pick([1, 2, 3, 5, 99]))
      .join('');
  }

  const query = (): RunQuery => ({
    limit: pick([1, 3, 20]),
    owner: maybe(pick(OWNERS)) ?? null,
    words: searchWords(Array.from({ length: below(3) }, part).join(' ')),
    before: maybe(time()),
    since: maybe(time()),
    host: maybe(pick(HOSTS)),
    job: maybe(pick(JOBS)),
    account: maybe(pick(ACCOUNTS)),
    verdict: maybe(pick([...TONES, 'deadlock'] as const)),
    category: maybe(pick(['live', 'finding', 'healthy'] as const)),
  });
  return { entry, query };
}

function expected(entries: RunEntry[], query: RunQuery): string[] {
  const { owner, words = [], before = Infinity, host, job, account, category, limit } = query;
  const matches = ({ listing, searchText, jobId }: RunEntry): boolean =>
    isListingOf(listing, query) &&
    listing.startedAt < before &&
    words.every((word) => searchText.includes(word)) &&
    (owner === null || listing.owner === owner) &&
    (!host || listing.hostlist === host) &&
    (!job || jobId === job || jobId?.split(/[_+]/)[0] === job) &&
    (!account || listing.job?.account === account) &&
    (!category || categoriesOf(listing).includes(category));
  const listings = entries.filter(matches).map(({ listing }) => listing);
  const newestFirst = listings.toReversed().toSorted((a, b) => b.startedAt - a.startedAt);
  return newestFirst.slice(0, limit).map(({ id }) => id);
}

async function check(runs: RunStore, entries: RunEntry[], queries: RunQuery[]): Promise<void> {
  for (const query of queries) {
    const ids = (await runs.list(query)).map(({ id }) => id);
    expect({ query, ids }).toEqual({ query, ids: expected(entries, query) });
  }
}

const valueOf = async (folder: string, query: string): Promise<unknown> =>
  Object.values((await sql.raw<object>(query).execute(databaseIn(folder))).rows[0])[0];

test('a search finds what reading every run finds, while runs are indexed, changed and removed', async () => {
  const [folder, { entry, query }] = [temporaryFolder(), generator(1)];
  const { runs } = await storeIn(folder);
  const queries = (count: number): RunQuery[] => Array.from({ length: count }, query);
  const entries = Array.from({ length: 300 }, (_, index) => entry(index));
  await runs.write(entries);
  await check(runs, entries, queries(50));
  await runs.tidy();
  await check(runs, entries, queries(200));

  for (let index = 0; index < 100; index++) entries[index] = entry(index);
  await runs.write(entries.slice(0, 100));
  for (const { listing } of entries.splice(250)) await runs.remove(listing.id);
  await check(runs, entries, queries(100));
  await runs.tidy();
  await check(runs, entries, queries(100));
  expect(await valueOf(folder, "SELECT count(*) FROM common_words WHERE word = 'melt'")).toBe(1);
  const ended = entries.filter(({ listing }) => listing.endedAt !== null);
  expect(await valueOf(folder, 'SELECT count(*) FROM run_search')).toBe(ended.length);
  expect(await valueOf(folder, 'SELECT sum(ended) FROM run_totals')).toBe(ended.length);
  expect(await valueOf(folder, 'SELECT sum(bytes) FROM run_totals')).toBe(
    await valueOf(folder, 'SELECT sum(bytes) FROM runs'),
  );
});

test('the runs of a store from before the index are found, indexed and counted, and so in its backup', async () => {
  const [folder, restored, { entry, query }] = [temporaryFolder(), temporaryFolder(), generator(2)];
  const old = databaseIn(folder);
  await migrate(old, migrations.slice(0, 9));
  const entries = Array.from({ length: 200 }, (_, index) => entry(index));
  const rows = entries.map((each, index) => {
    const { place: _place, endedAt: _endedAt, ...row } = rowOf(each);
    return { ...row, id: each.listing.id, writtenAt: index, recordingBytes: 1 };
  });
  await old.insertInto('runs').values(rows).execute();
  // A later migration adds the labels. No agent reports on a run while the hub is away.
  for (const each of entries) {
    const labels = [verdictLabel({ ...each.listing, status: 'lost' }), statusLabels[each.listing.status]];
    each.searchText = `${labels.join(' ').toLowerCase()} ${each.searchText}`;
  }
  const queries = Array.from({ length: 50 }, query);

  const { runs } = await storeIn(folder);
  await check(runs, entries, queries);
  await runs.remove(entries.splice(0, 1)[0].listing.id);
  await runs.tidy();
  expect(await valueOf(folder, 'SELECT count(*) FROM runs WHERE place IS NULL AND NOT is_live')).toBe(0);
  await backUpStore(folder, `${restored}/rankwatch.db`);
  const copy = await storeIn(restored, { runs: 5 });
  await check(copy.runs, entries, queries);
  await copy.runs.prune();
  expect(await valueOf(restored, 'SELECT count(*) FROM runs WHERE NOT is_live')).toBe(5);
});

test('a NUL hides nothing that comes after it', async () => {
  const { runs } = await storeIn(temporaryFolder());
  await runs.write([entryOf('run001', {}, { searchText: 'run001 a\0b melt' })]);
  await runs.tidy();

  expect(await runs.list({ owner: null, limit: 1, words: ['melt', 'a\0b'] })).toHaveLength(1);
});
