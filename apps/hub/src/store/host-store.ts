import { knownHostSchema, type KnownHost } from '@rankwatch/core';
import * as z from 'zod';
import type { Database } from './database.ts';

/** Every host that has had a standing agent, so that one which stays away is missed. */
export interface HostStore {
  all(): KnownHost[];
  save(host: KnownHost): void;
  forget(name: string): void;
}

const hostRow = z
  .object({ record: z.string() })
  .transform((row): unknown => JSON.parse(row.record))
  .pipe(knownHostSchema);

export function createHostStore(database: Database): HostStore {
  return {
    all: () => database.select(hostRow, 'SELECT record FROM hosts'),
    save: (host) =>
      database.run(
        'INSERT OR REPLACE INTO hosts (name, record) VALUES (?, ?)',
        host.name,
        JSON.stringify(host),
      ),
    forget: (name) => database.run('DELETE FROM hosts WHERE name = ?', name),
  };
}
