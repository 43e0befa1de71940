/** A session is a token that a person got by signing in. It always expires, and is deleted once it has ended. */
import { formatCount, RankwatchError } from '@rankwatch/core';
import type { Database } from './database.ts';
import { createSecret, hashOf, isValid } from './secrets.ts';
import type { SessionRow } from './session-tables.ts';

/** A person's are counted for each method, so that a job which asks on every node signs no browser out. */
const SESSION_LIMITS = { perPerson: 256, inAll: 200_000 };
const DELETED_AT_ONCE = 500;

export interface SessionRecord extends SessionRow {
  revokedAt: number | null;
}

export interface SessionStore {
  /** Resolves to its token. The person's oldest session ends if they have too many. */
  open(session: SessionRow): Promise<string>;
  recordOf(token: string): SessionRecord | undefined;
  /** Takes effect at once, in memory, and returns how many ended. `deleteEnded` stores it. */
  end(isChosen: (session: SessionRecord) => boolean): number;
  deleteEnded(): Promise<void>;
}

export async function openSessionStore(database: Database, limits = SESSION_LIMITS): Promise<SessionStore> {
  const rows = await database.selectFrom('sessions').selectAll().orderBy('expiresAt').execute();
  const records = new Map<string, SessionRecord>(
    rows.map(({ hash, ...row }) => [hash, { ...row, revokedAt: null }]),
  );
  const chosen = (isChosen: (session: SessionRecord) => boolean): SessionRecord[] =>
    [...records.values()].filter((each) => isChosen(each) && isValid(each));
  function revoke(sessions: SessionRecord[]): number {
    for (const session of sessions) session.revokedAt = Date.now();
    return sessions.length;
  }
  return {
    async open(session) {
      if (records.size >= limits.inAll)
        throw new RankwatchError(
          'unavailable',
          `The hub is at its limit of ${formatCount(limits.inAll)} sessions.`,
        );
      const secret = createSecret();
      const hash = hashOf(secret);
      await database
        .insertInto('sessions')
        .values({ ...session, hash })
        .execute();
      records.set(hash, { ...session, revokedAt: null });
      const own = chosen(({ person, method }) => person === session.person && method === session.method);
      revoke(own.slice(0, -limits.perPerson));
      return secret;
    },
    recordOf: (token) => records.get(hashOf(token)),
    end: (isChosen) => revoke(chosen(isChosen)),
    async deleteEnded() {
      const ended: string[] = [];
      records.forEach((session, hash) => isValid(session) || ended.push(hash));
      while (ended.length > 0) {
        const hashes = ended.splice(0, DELETED_AT_ONCE);
        await database.deleteFrom('sessions').where('hash', 'in', hashes).execute();
        for (const hash of hashes) records.delete(hash);
      }
    },
  };
}
