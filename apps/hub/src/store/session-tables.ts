import type { Principal } from '@rankwatch/core';
import type { Generated } from 'kysely';

/** `cluster`: a site agent vouched for a Unix user. */
export type SignInMethod = 'cluster' | 'oidc' | 'portal';

export interface SessionRow extends Pick<Principal, 'person' | 'role'> {
  method: SignInMethod;
  /** What the session was granted on, and ends with: the id of the token that vouched, or a digest of the settings. */
  grounds: string;
  expiresAt: number;
}

export interface SessionTables {
  tokens: Pick<Principal, 'person' | 'role'> & {
    id: Generated<number>;
    hash: string;
    createdAt: number;
    revokedAt: number | null;
    expiresAt: number | null;
    mayRunSite: Generated<number>;
  };
  sessions: SessionRow & { hash: string };
}
