import type { Database } from './database.ts';
import { createPreferenceStore, type PreferenceStore } from './preferences.ts';
import type { Tables } from './tables.ts';

const REMEMBER_MS = 90 * 86_400_000;

export type Message = Tables['outbox'];
export type Destination = Pick<Message, 'channel' | 'recipient'>;

/** What has yet to be sent, and the keys of what has been. */
export interface Outbox {
  readonly preferences: PreferenceStore;
  has(key: string): Promise<boolean>;
  /** The last, in the order of text, of the keys that begin so. */
  lastKey(prefix: string): Promise<string | undefined>;
  countSince(destination: Destination, at: number): Promise<number>;
  /** Nothing happens if that key was added before. */
  add(key: string, destination: Destination, body: string): Promise<void>;
  /** The oldest that is due for each destination. Those that have been tried least come first. */
  due(): Promise<Message[]>;
  /** Null: it is done with. */
  putOff(message: Message, untilAt: number | null): Promise<unknown>;
}

export function createOutbox(database: Database): Outbox {
  const messages = database.selectFrom('outbox');
  return {
    preferences: createPreferenceStore(database),
    has: async (key) => (await messages.select('key').where('key', '=', key).execute()).length > 0,
    async lastKey(prefix) {
      const matching = messages.where('key', '>=', prefix).where('key', '<', `${prefix}\u{10ffff}`);
      return (await matching.select('key').orderBy('key', 'desc').limit(1).executeTakeFirst())?.key;
    },
    async countSince({ channel, recipient }, at) {
      const { count } = await messages
        .select(({ fn }) => fn.countAll<number>().as('count'))
        .where((where) => where.and({ channel, recipient }))
        .where('createdAt', '>', at)
        .executeTakeFirstOrThrow();
      return count;
    },
    async add(key, { channel, recipient }, body) {
      const now = Date.now();
      await database
        .deleteFrom('outbox')
        .where('createdAt', '<', now - REMEMBER_MS)
        .execute();
      await database
        .insertInto('outbox')
        .orIgnore()
        .values({ key, channel, recipient, body, createdAt: now, attempts: 0, dueAt: now })
        .execute();
    },
    // Beside min(), SQLite gives the other columns of the row that has the minimum.
    due: () =>
      messages
        .select(['key', 'channel', 'recipient', 'body', 'attempts', 'dueAt'])
        .select(({ fn }) => fn.min('createdAt').as('createdAt'))
        .where('dueAt', '<=', Date.now())
        .groupBy(['channel', 'recipient'])
        .orderBy('attempts')
        .orderBy('createdAt')
        .execute(),
    putOff: ({ key, attempts }, dueAt) =>
      database
        .updateTable('outbox')
        .set({ attempts: attempts + 1, dueAt, ...(dueAt === null && { body: '' }) })
        .where('key', '=', key)
        .execute(),
  };
}
