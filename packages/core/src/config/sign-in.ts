/** The `sign-in` section of the configuration file. Every user can read that file, so it only names the files of secrets. */
import { fail, within } from '../formats/field-values.ts';
import type { Field } from '../formats/file-fields.ts';
import { parseDuration } from '../formats/units.ts';

const HOUR_MS = 3_600_000;
/** Linux allows 107 bytes, and the hub first binds a longer path in the same folder. */
const SOCKET_PATH_BYTES = 96;

export interface Members {
  groups: string[];
  users: string[];
}

export interface OidcConfig {
  /** What the sign-in page calls the provider. */
  name: string;
  issuer: string;
  clientId: string;
  /** A public client has none. */
  clientSecretFile: string | undefined;
  scopes: string[];
  userClaim: string;
  groupsClaim: string;
  userDomain: string | undefined;
}

/** Names of headers are in lower case. */
export interface PortalConfig {
  socket: string | undefined;
  socketGroup: string | undefined;
  secretFile: string | undefined;
  userHeader: string;
  groupsHeader: string | undefined;
  userDomain: string | undefined;
  signOutUrl: string | undefined;
}

export interface SignInConfig {
  sessionLifetimeMs: number;
  /** With no `user`, everybody who signs in is one. */
  roles: Record<'operator' | 'viewer' | 'user', Members | undefined>;
  oidc: OidcConfig | undefined;
  portal: PortalConfig | undefined;
}

export function readSignIn(section: Field | undefined): SignInConfig {
  const fields = section?.known(['session-lifetime', 'roles', 'oidc', 'portal']);
  const roles = fields?.get('roles')?.known(['operator', 'viewer', 'user']);
  const [operator, viewer, user] = ['operator', 'viewer', 'user'].map((role) =>
    readMembers(roles?.get(role)),
  );
  const [oidc, portal] = [fields?.get('oidc'), fields?.get('portal')];
  const parseLifetime = within(parseDuration, 1000, 90 * 24 * HOUR_MS, '1s to 90d');
  return {
    sessionLifetimeMs: fields?.get('session-lifetime')?.as(parseLifetime) ?? 12 * HOUR_MS,
    roles: { operator, viewer, user },
    oidc: oidc && readOidc(oidc),
    portal: portal && readPortal(portal),
  };
}

function readMembers(role: Field | undefined): Members | undefined {
  const fields = role?.known(['groups', 'users']);
  // Not split at commas, which the names of a directory's groups have.
  const names = (name: string): string[] =>
    fields
      ?.get(name)
      ?.items()
      .map((item) => item.as(parseText)) ?? [];
  return fields && { groups: names('groups'), users: names('users') };
}

function readOidc(section: Field): OidcConfig {
  section.fields().get('client-secret')?.refuse('every user can read this file; use client-secret-file');
  const fields = section.known([
    'name',
    'issuer',
    'client-id',
    'client-secret-file',
    'scopes',
    'user-claim',
    'groups-claim',
    'user-domain',
  ]);
  const issuer = fields.get('issuer')?.as(parseIssuer) ?? section.refuse('it needs an issuer');
  const scopes = fields
    .get('scopes')
    ?.items()
    .flatMap((item) => item.as(parseText).split(/[ ,]+/));
  return {
    name: fields.get('name')?.as(parseText) ?? issuer.replace(/^\w+:\/\/([^/]+).*/, '$1'),
    issuer,
    clientId: fields.get('client-id')?.as(parseText) ?? section.refuse('it needs a client-id'),
    clientSecretFile: fields.get('client-secret-file')?.as(parsePath),
    scopes: [...new Set(['openid', ...(scopes ?? ['profile'])])],
    userClaim: fields.get('user-claim')?.as(parseText) ?? 'preferred_username',
    groupsClaim: fields.get('groups-claim')?.as(parseText) ?? 'groups',
    userDomain: fields.get('user-domain')?.as(parseDomain),
  };
}

function readPortal(section: Field): PortalConfig {
  section.fields().get('secret')?.refuse('every user can read this file; use secret-file');
  const fields = section.known([
    'socket',
    'socket-group',
    'secret-file',
    'user-header',
    'groups-header',
    'user-domain',
    'sign-out-url',
  ]);
  if (!fields.has('socket')) fields.get('socket-group')?.refuse('it needs a socket');
  if (!fields.has('socket') && !fields.has('secret-file'))
    section.refuse('it needs a socket or a secret-file, since anybody can send a header');
  return {
    socket: fields.get('socket')?.as(parseSocketPath),
    socketGroup: fields.get('socket-group')?.as(parseText),
    secretFile: fields.get('secret-file')?.as(parsePath),
    userHeader: fields.get('user-header')?.as(parseHeader) ?? 'x-forwarded-user',
    groupsHeader: fields.get('groups-header')?.as(parseHeader),
    userDomain: fields.get('user-domain')?.as(parseDomain),
    signOutUrl: fields.get('sign-out-url')?.as(parseLink),
  };
}

const matching =
  (pattern: RegExp, what: string) =>
  (text: string): string =>
    pattern.test(text) ? text : fail(`"${text}" is not ${what}`);

const parseText = matching(/^\P{Cc}{1,1024}$/u, 'one line of up to 1,024 characters');
const parsePath = matching(/^\/\P{Cc}*[^/]$/u, 'the whole path of a file, from /');
const parseLink = matching(/^(https?:\/\/|\/)\S+$/, 'an http or https URL, or a path from /');
const parseDomain = (text: string): string =>
  matching(/^[\w.-]+$/, 'a domain, such as example.org')(text).toLowerCase();
const parseHeader = (text: string): string =>
  matching(/^[\w-]+$/, 'the name of a header')(text).toLowerCase();

function parseSocketPath(text: string): string {
  if (/\p{Cs}/u.test(text)) fail('it has an escape that is half of a character');
  return encodeURI(text).replace(/%../g, '.').length <= SOCKET_PATH_BYTES
    ? parsePath(text)
    : fail(`the path of a socket can have at most ${SOCKET_PATH_BYTES} bytes`);
}

function parseIssuer(text: string): string {
  const form =
    /^(https:\/\/([\w.-]+|\[[\da-f:]+\])|http:\/\/(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(\/[^?#\s]*)?$/;
  if (text.includes('/.well-known/')) fail('leave out /.well-known/ and what follows it');
  return form.test(text) ? text : fail(`"${text}" is not an https URL, or an http URL on localhost`);
}
