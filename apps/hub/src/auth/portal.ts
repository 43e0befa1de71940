/** Sign-in by a portal's header, which is believed only over the hub's unix socket or with the shared secret. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { RankwatchError } from '@rankwatch/core';
import type { PortalConfig } from '@rankwatch/core/config';
import { unixNameOf, type Identity } from './identity.ts';
import { readSecretFile } from './secret-file.ts';

const SECRET_HEADER = 'x-rankwatch-secret';
const LEAST_SECRET_LENGTH = 32;

export interface PortalRequest {
  headers: NodeJS.Dict<string[]>;
  isOverSocket: boolean;
}

export const readPortalSecret = (file: string): string => readSecretFile(file, LEAST_SECRET_LENGTH);

/** Throws a sentence that says why the request is nobody's. */
export function portalIdentity({ headers, isOverSocket }: PortalRequest, portal: PortalConfig): Identity {
  const { userHeader, groupsHeader, userDomain } = portal;
  if (!isOverSocket && !hasSecret(headers, portal))
    throw new RankwatchError(
      'forbidden',
      "This request came neither over the portal's socket nor with its secret.",
    );
  // Node reads a header as Latin-1, and proxies write UTF-8.
  const valuesOf = (name: string): string[] =>
    (headers[name] ?? []).map((value) => Buffer.from(value, 'latin1').toString());
  const [name, ...others] = valuesOf(userHeader);
  // Apache writes (null) for a variable that is not set. A second name is the visitor's own, which a proxy has kept.
  if (!name || name === '(null)' || name.includes(',') || others.length > 0)
    throw new RankwatchError('forbidden', `The portal did not name one user in ${userHeader}.`);
  const groups =
    groupsHeader === undefined ? [] : valuesOf(groupsHeader).flatMap((value) => value.split(','));
  return { person: unixNameOf(name, userDomain), groups: groups.map((group) => group.trim()) };
}

/** In its own header, or as the password of Basic authentication, which is how oauth2-proxy can send one. */
function hasSecret(headers: PortalRequest['headers'], { secretFile }: PortalConfig): boolean {
  const basic = /^Basic +(\S+)$/i.exec(headers['authorization']?.[0] ?? '')?.[1];
  const offered =
    headers[SECRET_HEADER]?.[0] ??
    (basic &&
      Buffer.from(basic, 'base64')
        .toString()
        .replace(/^[^:]*:/, ''));
  if (secretFile === undefined || !offered) return false;
  return timingSafeEqual(digestOf(offered), digestOf(readPortalSecret(secretFile)));
}

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();
