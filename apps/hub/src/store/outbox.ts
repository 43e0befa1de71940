import * as z from 'zod';
import type { Database } from './database.ts';

const REMEMBER_MS = 90 * 86_400_000;

const postRow = z.object({ key: z.string(), body: z.string(), attempts: z.number() });
export type Post = z.infer<typeof postRow>;

/** What the webhook has yet to be told, and the keys of what it has been. */
export interface Outbox {
  /** Nothing happens if that key was added before. */
  add(key: string, body: string): void;
  nextDue(): Post | undefined;
  /** Null: it is done with. */
  putOff(key: string, untilAt: number | null): void;
}

export function createOutbox(database: Database): Outbox {
  return {
    add(key, body) {
      database.run('DELETE FROM webhook_posts WHERE created_at < ?', Date.now() - REMEMBER_MS);
      database.run('INSERT OR IGNORE INTO webhook_posts VALUES (?1, ?2, ?3, 0, ?3)', key, body, Date.now());
    },
    nextDue: () =>
      database.select(
        postRow,
        'SELECT key, body, attempts FROM webhook_posts WHERE due_at <= ? ORDER BY created_at LIMIT 1',
        Date.now(),
      )[0],
    putOff: (key, untilAt) =>
      database.run(
        'UPDATE webhook_posts SET attempts = attempts + 1, due_at = ? WHERE key = ?',
        untilAt,
        key,
      ),
  };
}
