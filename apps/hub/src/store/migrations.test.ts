import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { temporaryFolder } from '../testing/samples.ts';
import { openDatabase, type Database } from './database.ts';
import { migrate, migrations } from './migrations.ts';
import { openStore } from './store.ts';
import { createTokenStore } from './token-store.ts';

const CREATE = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('first')";
const ADD = "INSERT INTO notes VALUES ('second')";

function databaseIn(folder: string): Database {
  const database = openDatabase(path.join(folder, 'rankwatch.db'));
  onTestFinished(() => database.close());
  return database;
}

const notesOf = (database: Database) =>
  database.select(z.object({ text: z.string() }), 'SELECT text FROM notes').map(({ text }) => text);

test('each step runs once, in order', () => {
  const database = databaseIn(temporaryFolder());
  migrate(database, [CREATE]);
  migrate(database, [CREATE, ADD]);
  migrate(database, [CREATE, ADD]);

  expect(notesOf(database)).toEqual(['first', 'second']);
});

test('a step that fails leaves nothing of itself, and is run again', () => {
  const database = databaseIn(temporaryFolder());

  expect(() => migrate(database, [CREATE, `${ADD}; DROP TABLE absent`])).toThrow('absent');
  expect(notesOf(database)).toEqual(['first']);
  migrate(database, [CREATE, ADD]);
  expect(notesOf(database)).toEqual(['first', 'second']);
});

test.for(migrations.map((_, index) => index + 1))('a store of version %i opens, with its data', (version) => {
  const folder = temporaryFolder();
  const old = databaseIn(folder);
  migrate(old, migrations.slice(0, version));
  const token = createTokenStore(old).create({ person: 'ada', role: 'viewer' });

  const store = openStore(folder);
  expect(store.tokens.verify(token)).toEqual({ person: 'ada', role: 'viewer' });
  store.close();
});

test('a store from a newer rankwatch is refused', () => {
  const folder = temporaryFolder();
  migrate(databaseIn(folder), [...migrations, CREATE]);

  expect(() => openStore(folder)).toThrow(
    new RegExp(`version ${migrations.length + 1}, .*upgrade rankwatch`),
  );
});
