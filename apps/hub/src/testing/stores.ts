import path from 'node:path';
import { runListing, type RunListing } from '@rankwatch/core';
import { onTestFinished } from 'vitest';
import { closeDatabase, openDatabase, type Database } from '../store/database.ts';
import type { Retention } from '../store/retention.ts';
import type { RunEntry } from '../store/run-store.ts';
import { openStore, type Store } from '../store/store.ts';
import { logTo } from './log.ts';
import { ENDED, metaOf, runOf } from './samples.ts';

/** It closes when the test ends, unless it has been closed. */
export async function storeIn(folder: string, retention?: Retention, log = logTo()): Promise<Store> {
  const store = await openStore(folder, log, retention);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= store.close());
  onTestFinished(close);
  return { ...store, close };
}

/** A second connection, beside that of a store. */
export function databaseIn(folder: string): Database {
  const database = openDatabase(path.join(folder, 'rankwatch.db'));
  onTestFinished(() => closeDatabase(database));
  return database;
}

/** Of a run of ada's that has ended. */
export function entryOf(
  id: string,
  changes: Partial<RunListing> = {},
  rest: Partial<RunEntry> = {},
): RunEntry {
  const listing = { ...runListing(runOf(metaOf(id), ENDED)), ...changes };
  return {
    listing,
    searchText: id,
    steps: [],
    findings: [],
    chunk: Buffer.from(id),
    replaces: false,
    ...rest,
  };
}
