import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { RUN, temporaryFolder } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { databaseIn, entryOf, storeIn } from '../testing/stores.ts';
import { runScript } from './migrations.ts';
import { createSecret } from './token-store.ts';

const ADA = { person: 'ada', role: 'user' } as const;
const REMEDY = /rankwatch\.db is damaged .*move it away.*rankwatch backup/;

test('a folder takes one store at a time, and a refused one does not loosen the lock', async () => {
  const folder = temporaryFolder();
  const first = await storeIn(folder);
  await expect(storeIn(folder)).rejects.toThrow(`another hub is using ${folder}`);
  await expect(storeIn(folder)).rejects.toThrow('another hub is using');
  const token = await first.tokens.create(ADA);
  await first.close();

  expect((await storeIn(folder)).tokens.verify(token)).toEqual(ADA);
});

test('no file holds a token, not even one that its caller made', async () => {
  const [folder, secret] = [temporaryFolder(), createSecret()];
  const store = await storeIn(folder);
  await store.tokens.create({ person: 'findable-name', role: 'user' }, { secret });
  await store.close();
  const stored = readdirSync(folder)
    .map((name) => readFileSync(path.join(folder, name), 'latin1'))
    .join('');

  expect(store.tokens.verify(secret)?.person).toBe('findable-name');
  expect(stored).toContain('findable-name');
  expect(stored).not.toContain(secret);
});

test.for(['not a database\n'.repeat(100), ''])(
  'a damaged database is named with the remedy, left as it is, and does not keep the lock: %#',
  async (damaged) => {
    const folder = temporaryFolder();
    const file = path.join(folder, 'rankwatch.db');
    writeFileSync(file, damaged);

    await expect(storeIn(folder)).rejects.toThrow(REMEDY);
    await expect(storeIn(folder)).rejects.toThrow(REMEDY);
    expect(readFileSync(file, 'utf8')).toBe(damaged);
  },
);

/** A copy of a store with one run, in which the first page of that table is zeroed. */
async function folderWithZeroed(table: string): Promise<string> {
  const [source, folder] = [temporaryFolder(), temporaryFolder()];
  await (await storeIn(source)).runs.write([entryOf(RUN)]);
  const database = databaseIn(source);
  await runScript(database, 'PRAGMA wal_checkpoint');
  const { rows } = await sql<{
    rootpage: number;
  }>`SELECT rootpage FROM sqlite_schema WHERE name = ${table}`.execute(database);
  const end = (rows.at(0)?.rootpage ?? 0) * 4096;
  writeFileSync(
    path.join(folder, 'rankwatch.db'),
    readFileSync(path.join(source, 'rankwatch.db')).fill(0, end - 4096, end),
  );
  return folder;
}

test('a zeroed page gives the remedy, at opening or when it is first read', async () => {
  await expect(startHub(await folderWithZeroed('hosts'))).rejects.toThrow(REMEDY);
  const { runs } = (await startHub(await folderWithZeroed('run_chunks'))).client();
  await expect(runs.get.query({ id: RUN })).rejects.toThrow(REMEDY);
});

test('a full disk is named, also within a transaction', async () => {
  const database = databaseIn(temporaryFolder());
  await runScript(database, 'CREATE TABLE notes (text); PRAGMA max_page_count = 4');
  const filling = database
    .transaction()
    .execute((each) => runScript(each, 'INSERT INTO notes VALUES (zeroblob(99999))'));

  await expect(filling).rejects.toThrow(/the disk of \S+ is full/);
});

test('a revocation that cannot be written holds at once, and is stored when it can be', async () => {
  const served = await startHub();
  const { tokens } = served.client();
  const { id, token } = await tokens.create.mutate(ADA);
  const other = databaseIn(served.folder);
  const stored = () => other.selectFrom('tokens').select('revokedAt').where('id', '=', id).execute();
  await runScript(other, 'BEGIN IMMEDIATE');
  const { revokedAt } = await tokens.revoke.mutate({ id });

  await expect(served.client(token).runs.list.query()).rejects.toThrow('revoked');
  expect(await stored()).toEqual([{ revokedAt: null }]);
  await runScript(other, 'ROLLBACK');
  await served.hub.store.flush();
  expect(await stored()).toEqual([{ revokedAt }]);
});
