import { createHash, randomBytes } from 'node:crypto';
import { principalSchema, type Principal } from '@rankwatch/core';
import * as z from 'zod';
import type { Database } from './database.ts';

const recordSchema = principalSchema.extend({
  id: z.number(),
  createdAt: z.number(),
  revokedAt: z.number().nullable(),
});
/** All that is kept of a token, but its hash. */
export type TokenRecord = z.infer<typeof recordSchema>;

const RECORDS = 'SELECT id, person, role, created_at AS createdAt, revoked_at AS revokedAt FROM tokens';

export interface TokenStore {
  /** Returns the token itself, which is not kept and cannot be shown again. */
  create(principal: Principal): string;
  verify(token: string): Principal | undefined;
  recordOf(token: string): TokenRecord | undefined;
  list(): TokenRecord[];
  revoke(id: number): void;
  /** Rises with each revocation, so that open connections know when to ask again. */
  readonly revocations: number;
}

/** Tokens are 256 random bits, so a fast hash with no salt protects them. */
const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

export function createTokenStore(database: Database): TokenStore {
  let revocations = 0;
  return {
    create({ person, role }) {
      const token = `rw_${randomBytes(32).toString('base64url')}`;
      const sql = 'INSERT INTO tokens (hash, person, role, created_at) VALUES (?, ?, ?, ?)';
      database.run(sql, hashOf(token), person, role, Date.now());
      return token;
    },
    verify(token) {
      const sql = 'SELECT person, role FROM tokens WHERE hash = ? AND revoked_at IS NULL';
      return database.select(principalSchema, sql, hashOf(token))[0];
    },
    recordOf: (token) => database.select(recordSchema, `${RECORDS} WHERE hash = ?`, hashOf(token))[0],
    list: () => database.select(recordSchema, `${RECORDS} ORDER BY id`),
    revoke(id) {
      database.run('UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL', Date.now(), id);
      revocations++;
    },
    get revocations() {
      return revocations;
    },
  };
}
