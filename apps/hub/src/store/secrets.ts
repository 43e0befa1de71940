import { createHash, randomBytes } from 'node:crypto';

export const SECRET_FORM = /^rw_[\w-]{43}$/;

export const createSecret = (): string => `rw_${randomBytes(32).toString('base64url')}`;

/** Tokens are 256 random bits, so a fast hash with no salt protects them. */
export const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

export interface Lifetime {
  revokedAt: number | null;
  expiresAt: number | null;
}

export const isValid = ({ revokedAt, expiresAt }: Lifetime): boolean =>
  revokedAt === null && Date.now() < (expiresAt ?? Infinity);
