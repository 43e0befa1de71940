import type { Principal } from '@rankwatch/core';
import type { Generated } from 'kysely';

export const SESSION_MIGRATION = '';

export interface SessionTables {
  tokens: Principal & {
    id: Generated<number>;
    hash: string;
    createdAt: number;
    revokedAt: number | null;
    expiresAt: number | null;
  };
}
