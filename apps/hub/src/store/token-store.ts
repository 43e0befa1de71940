import { createHash, randomBytes } from 'node:crypto';
import { principalSchema, type Principal } from '@rankwatch/core';
import type { Database } from './database.ts';

export interface TokenStore {
  /** Returns the token itself, which is not kept and cannot be shown again. */
  create(principal: Principal): string;
  verify(token: string): Principal | undefined;
  revoke(token: string): void;
}

/** Tokens are 256 random bits, so a fast hash with no salt protects them. */
const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

export function createTokenStore(database: Database): TokenStore {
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
    revoke(token) {
      database.run('UPDATE tokens SET revoked_at = ? WHERE hash = ?', Date.now(), hashOf(token));
    },
  };
}
