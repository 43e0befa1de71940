import { createHash, randomBytes } from 'node:crypto';
import { RankwatchError, type Principal } from '@rankwatch/core';
import type { Database } from './database.ts';

/** All that is kept of a token, but its hash. */
export interface TokenRecord extends Principal {
  id: number;
  createdAt: number;
  revokedAt: number | null;
  expiresAt: number | null;
}

/** Tokens are checked from memory, so a check needs no disk. */
export interface TokenStore {
  /** Resolves to the token itself, which is not kept and cannot be shown again. `secret` is from `createSecret`. */
  create(
    principal: Principal,
    options?: { expiresInMs?: number | undefined; secret?: string },
  ): Promise<string>;
  verify(token: string): Principal | undefined;
  /** It stays up to date, so a connection can ask `isValid` of it for every frame without hashing again. */
  recordOf(token: string): TokenRecord | undefined;
  list(): TokenRecord[];
  /** Takes effect at once, in memory. `saveRevocations` stores it. */
  revoke(id: number): TokenRecord;
  /** What it cannot store is kept for its next call. */
  saveRevocations(): Promise<void>;
}

export const isValid = ({ revokedAt, expiresAt }: TokenRecord): boolean =>
  revokedAt === null && Date.now() < (expiresAt ?? Infinity);

export const createSecret = (): string => `rw_${randomBytes(32).toString('base64url')}`;

/** Tokens are 256 random bits, so a fast hash with no salt protects them. */
const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

export async function openTokenStore(database: Database): Promise<TokenStore> {
  const rows = await database.selectFrom('tokens').selectAll().orderBy('id').execute();
  const records = new Map<string, TokenRecord>(rows.map(({ hash, ...record }) => [hash, record]));
  const unsaved = new Set<TokenRecord>();
  return {
    async create({ person, role }, { expiresInMs, secret = createSecret() } = {}) {
      if (person.startsWith('agent:'))
        throw new RankwatchError(
          'usage',
          'a name cannot start with "agent:", which marks the runs of agents',
        );
      const [hash, createdAt] = [hashOf(secret), Date.now()];
      const expiresAt = expiresInMs === undefined ? null : createdAt + expiresInMs;
      const record = { person, role, createdAt, revokedAt: null, expiresAt };
      const { insertId } = await database
        .insertInto('tokens')
        .values({ ...record, hash })
        .executeTakeFirstOrThrow();
      records.set(hash, { id: Number(insertId), ...record });
      return secret;
    },
    verify(token) {
      const record = records.get(hashOf(token));
      return record && isValid(record) ? { person: record.person, role: record.role } : undefined;
    },
    recordOf: (token) => records.get(hashOf(token)),
    list: () => [...records.values()],
    revoke(id) {
      const record = [...records.values()].find((each) => each.id === id);
      if (!record) throw new RankwatchError('not-found', `There is no token ${id}.`);
      record.revokedAt ??= Date.now();
      unsaved.add(record);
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
    },
  };
}
