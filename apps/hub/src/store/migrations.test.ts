import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { databaseIn, entryOf, storeIn } from '../testing/stores.ts';
import type { Database } from './database.ts';
import { migrate, migrations } from './migrations.ts';

const CREATE = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('first')";
const ADD = "INSERT INTO notes VALUES ('second')";

const valuesOf = async (database: Database, query = 'SELECT text FROM notes') =>
  (await sql.raw<object>(query).execute(database)).rows.flatMap(Object.values);

test('each step runs once, in order', async () => {
  const database = databaseIn(temporaryFolder());
  for (const steps of [[CREATE], [CREATE, ADD], [CREATE, ADD]]) await migrate(database, steps);

  expect(await valuesOf(database)).toEqual(['first', 'second']);
});

test('a step that fails leaves nothing of itself, and is run again', async () => {
  const database = databaseIn(temporaryFolder());

  await expect(migrate(database, [CREATE, `${ADD}; DROP TABLE absent`])).rejects.toThrow('absent');
  expect(await valuesOf(database)).toEqual(['first']);
  await migrate(database, [CREATE, ADD]);
  expect(await valuesOf(database)).toEqual(['first', 'second']);
});

test.for(migrations.map((_, index) => index + 1))(
  'a store of version %i opens, with its data',
  async (version) => {
    const folder = temporaryFolder();
    const old = databaseIn(folder);
    await migrate(old, migrations.slice(0, version));
    const hash = createHash('sha256').update('rw_old').digest('hex');
    await old.insertInto('tokens').values({ hash, person: 'ada', role: 'viewer', createdAt: 1 }).execute();

    expect((await storeIn(folder)).tokens.verify('rw_old')).toEqual({ person: 'ada', role: 'viewer' });
  },
);

test('released recordings become logs in little more room, and their runs wait for rows', async () => {
  const folder = temporaryFolder();
  const old = databaseIn(folder);
  await migrate(old, migrations.slice(0, 5));
  const content = Buffer.alloc(20_000, 'x');
  await old.transaction().execute(async (each) => {
    for (let index = 0; index < 200; index++) {
      const { listing } = entryOf(
        `run00${index}`,
        index === 7 ? { status: 'running', endedAt: null, launchedOn: ['n01'] } : {},
      );
      await sql`INSERT INTO runs VALUES (${listing.id}, 'ada', ${index}, ${JSON.stringify(listing)}, ${content.length}, '', '')`.execute(
        each,
      );
      await sql`INSERT INTO recordings VALUES (${listing.id}, ${content})`.execute(each);
    }
  });
  const [pages] = await valuesOf(old, 'PRAGMA page_count');
  const { runs } = await storeIn(folder);

  expect((await valuesOf(old, 'PRAGMA page_count'))[0]).toBeLessThan(1.2 * pages);
  expect([await runs.runningIds(), await runs.idsLaunchedOn('n01')]).toEqual([['run007'], ['run007']]);
  expect(await runs.idsWithoutRows()).toHaveLength(200);
  await runs.write([entryOf('run00199', {}, { chunk: Buffer.of(), replaces: true })]);
  expect(await runs.idsWithoutRows()).toHaveLength(199);
  expect((await runs.read('run00199'))?.equals(content)).toBe(true);
});

test('runs that a release stored are found by their labels, which count towards their bytes', async () => {
  const folder = temporaryFolder();
  const old = databaseIn(folder);
  await migrate(old, migrations.slice(0, 5));
  const verdict = { tone: 'stuck', sentence: '' } as const;
  for (const { listing } of [
    entryOf('run001', { status: 'aborted', verdict, findingKind: 'deadlock' }),
    entryOf('run002', { status: 'lost', verdict, findingKind: 'rank-died' }),
  ])
    await sql`INSERT INTO runs VALUES (${listing.id}, 'ada', 1, ${JSON.stringify(listing)}, 0, 'melt', 'melt')`.execute(
      old,
    );
  const { runs } = await storeIn(folder);
  const found = async (...words: string[]) =>
    (await runs.list({ owner: null, limit: 9, words })).map(({ id }) => id);

  expect(await found('stuck', 'aborted', 'melt')).toEqual(['run001']);
  expect(await found('failed', 'contact')).toEqual(['run002']);
  expect(await valuesOf(old, 'SELECT bytes FROM run_totals')).toEqual(
    await valuesOf(old, 'SELECT sum(bytes) FROM runs'),
  );
});

test('a store from a newer rankwatch is refused', async () => {
  const folder = temporaryFolder();
  await migrate(databaseIn(folder), [...migrations, CREATE]);

  await expect(storeIn(folder)).rejects.toThrow(
    new RegExp(`version ${migrations.length + 1}, .*upgrade rankwatch`),
  );
});
