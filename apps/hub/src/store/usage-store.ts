import type { Database } from './database.ts';

export type UsageStore = object;

export function createUsageStore(_database: Database): UsageStore {
  return {};
}
