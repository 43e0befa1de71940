import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

const REMEMBER_MS = 90 * 86_400_000;

export type Post = Tables['webhookPosts'];

/** What the webhook has yet to be told, and the keys of what it has been. */
export interface Outbox {
  /** Nothing happens if that key was added before. */
  add(key: string, body: string): Promise<void>;
  nextDue(): Promise<Post | undefined>;
  /** Null: it is done with. */
  putOff(post: Post, untilAt: number | null): Promise<unknown>;
}

export function createOutbox(database: Database): Outbox {
  const posts = database.selectFrom('webhookPosts').selectAll().orderBy('createdAt').limit(1);
  return {
    async add(key, body) {
      const post = { key, body, createdAt: Date.now(), attempts: 0, dueAt: Date.now() };
      await database
        .deleteFrom('webhookPosts')
        .where('createdAt', '<', Date.now() - REMEMBER_MS)
        .execute();
      await database.insertInto('webhookPosts').orIgnore().values(post).execute();
    },
    nextDue: () => posts.where('dueAt', '<=', Date.now()).executeTakeFirst(),
    putOff: ({ key, attempts }, dueAt) =>
      database
        .updateTable('webhookPosts')
        .set({ attempts: attempts + 1, dueAt })
        .where('key', '=', key)
        .execute(),
  };
}
