import { formatCount, limits, RankwatchError, type Principal } from '@rankwatch/core';
import type { Database } from './database.ts';
import { createSecret, hashOf, isValid, type Lifetime } from './secrets.ts';
import { openSessionStore, type SessionStore } from './session-store.ts';

export { createSecret };

const JOIN_LIFETIME_MS = 86_400_000;

/** All that is kept of a token, but its hash. */
export interface TokenRecord extends Principal, Lifetime {
  id: number;
  createdAt: number;
}

/** Tokens are checked from memory, so a check needs no disk. */
export interface TokenStore {
  readonly sessions: SessionStore;
  /**
   * Resolves to the token itself, which is not kept and cannot be shown again. `secret` is from `createSecret`.
   * An agent's has site rights unless `mayRunSite` is false.
   */
  create(
    principal: Principal,
    options?: { expiresInMs?: number | undefined; secret?: string },
  ): Promise<string>;
  /** Makes a host's own secret its token, unless it has another. Resolves to false if it was that already. */
  enrol(host: string, secret: string): Promise<boolean>;
  /** Of a token or a session. */
  verify(token: string): Principal | undefined;
  /** It stays up to date, so a connection can ask `isValid` of it for every frame without hashing again. */
  lifetimeOf(token: string): Lifetime | undefined;
  /** These two leave sessions out. */
  recordOf(token: string): TokenRecord | undefined;
  list(): TokenRecord[];
  /** Takes effect at once, in memory, also for the sessions that it vouched for. `saveRevocations` stores it. */
  revoke(id: number): TokenRecord;
  /** What it cannot store is kept for its next call. */
  saveRevocations(): Promise<void>;
}

export async function openTokenStore(
  database: Database,
  mostHosts: number = limits.fleetHosts,
): Promise<TokenStore> {
  const rows = await database.selectFrom('tokens').selectAll().orderBy('id').execute();
  const records = new Map<string, TokenRecord>(
    rows.map(({ hash, mayRunSite, ...record }) => [hash, { ...record, mayRunSite: mayRunSite === 1 }]),
  );
  const sessions = await openSessionStore(database);
  const unsaved = new Set<TokenRecord>();
  let lastEnrolment: Promise<unknown> = Promise.resolve();

  const create: TokenStore['create'] = async (principal, { expiresInMs, secret = createSecret() } = {}) => {
    const { person, role } = principal;
    if (person.startsWith('agent:'))
      throw new RankwatchError('usage', 'a name cannot start with "agent:", which marks the runs of agents');
    const [hash, createdAt] = [hashOf(secret), Date.now()];
    const lifetimeMs = expiresInMs ?? (role === 'join' ? JOIN_LIFETIME_MS : undefined);
    const expiresAt = lifetimeMs === undefined ? null : createdAt + lifetimeMs;
    const mayRunSite = role === 'agent' && principal.mayRunSite !== false;
    const record = { person, role, createdAt, revokedAt: null, expiresAt };
    const { insertId } = await database
      .insertInto('tokens')
      .values({ ...record, hash, mayRunSite: Number(mayRunSite) })
      .executeTakeFirstOrThrow();
    records.set(hash, { id: Number(insertId), ...record, mayRunSite });
    return secret;
  };

  async function enrol(host: string, secret: string): Promise<boolean> {
    const agents = [...records.values()].filter((each) => each.role === 'agent' && isValid(each));
    const own = agents.filter(({ person }) => person === host);
    const known = records.get(hashOf(secret));
    if (known && own.includes(known)) return false;
    if (own.length > 0)
      throw new RankwatchError(
        'busy',
        `${host} has a token already. To enrol it again, an operator runs \`rankwatch token revoke ${host}\`.`,
      );
    if (known ?? sessions.recordOf(secret))
      throw new RankwatchError(
        'busy',
        `That secret has been revoked, has expired or is in use. ${host} must enrol with a new one.`,
      );
    if (agents.length >= mostHosts)
      throw new RankwatchError('unavailable', `The hub is at its limit of ${formatCount(mostHosts)} hosts.`);
    await create({ person: host, role: 'agent' }, { secret });
    return true;
  }

  return {
    sessions,
    create,
    enrol(host, secret) {
      // One at a time, so that two requests cannot both find a host free.
      const enrolment = lastEnrolment.then(() => enrol(host, secret));
      lastEnrolment = enrolment.catch(() => {});
      return enrolment;
    },
    verify(token) {
      const record: (Principal & Lifetime) | undefined =
        records.get(hashOf(token)) ?? sessions.recordOf(token);
      if (!record || !isValid(record)) return undefined;
      const { person, role, mayRunSite } = record;
      return { person, role, ...(mayRunSite && { mayRunSite }) };
    },
    lifetimeOf: (token) => records.get(hashOf(token)) ?? sessions.recordOf(token),
    recordOf: (token) => records.get(hashOf(token)),
    list: () => [...records.values()],
    revoke(id) {
      const record = [...records.values()].find((each) => each.id === id);
      if (!record) throw new RankwatchError('not-found', `There is no token ${id}.`);
      record.revokedAt ??= Date.now();
      unsaved.add(record);
      sessions.end(({ method, grounds }) => method === 'cluster' && grounds === String(id));
      return record;
    },
    async saveRevocations() {
      for (const record of unsaved) {
        await database
          .updateTable('tokens')
          .set('revokedAt', record.revokedAt)
          .where('id', '=', record.id)
          .execute();
        unsaved.delete(record);
      }
      await sessions.deleteEnded();
    },
  };
}
