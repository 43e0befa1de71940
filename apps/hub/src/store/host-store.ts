import { knownHostSchema, type KnownHost } from '@rankwatch/core';
import { recordsOf, type Database } from './database.ts';

/** Every host that has had a standing agent, so that one which stays away is missed. */
export interface HostStore {
  all(): Promise<KnownHost[]>;
  save(hosts: KnownHost[]): Promise<unknown>;
  forget(name: string): Promise<unknown>;
}

export function createHostStore(database: Database): HostStore {
  return {
    all: () => recordsOf(knownHostSchema, database.selectFrom('hosts').select('record')),
    save: (hosts) =>
      database
        .replaceInto('hosts')
        .values(hosts.map((host) => ({ name: host.name, record: JSON.stringify(host) })))
        .execute(),
    forget: (name) => database.deleteFrom('hosts').where('name', '=', name).execute(),
  };
}
