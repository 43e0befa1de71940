/**
 * Sign-in by OpenID Connect's authorization code flow. The hub keeps nothing between its two steps. The browser's tab
 * holds the PKCE verifier, and the state and nonce are digests of that, so only the tab that began a sign-in can finish it.
 */
import { createHash } from 'node:crypto';
import { messageOf, RankwatchError, truncate } from '@rankwatch/core';
import type { OidcConfig } from '@rankwatch/core/config';
import * as client from 'openid-client';
import type { Logger } from 'pino';
import * as z from 'zod';
import { unixNameOf, type Identity } from './identity.ts';
import { readSecretFile } from './secret-file.ts';

const TIMEOUT_SECONDS = 10;
/** Short, so that a provider which is down is noticed before a browser is sent there. */
const DISCOVERY_KEPT_MS = 2000;
const EXCHANGES_AT_ONCE = 64;

export interface OidcClient {
  start(): Promise<{ url: string; verifier: string }>;
  /** `query` is what the provider added to the redirect URI. */
  finish(query: string, verifier: string): Promise<Identity>;
}

const derive = (purpose: 'state' | 'nonce', verifier: string): string =>
  createHash('sha256').update(`${purpose} ${verifier}`).digest('base64url');

export function createOidcClient(config: OidcConfig, redirectUri: string, log: Logger): OidcClient {
  let discovery: Promise<client.Configuration> | undefined;
  let exchanges = 0;

  function provider(): Promise<client.Configuration> {
    discovery ??= discover(config).finally(() =>
      setTimeout(() => (discovery = undefined), DISCOVERY_KEPT_MS).unref(),
    );
    return discovery;
  }

  function explain(error: unknown): never {
    log.warn(`a sign-in with ${config.issuer} failed: ${describe(error)}`);
    throw refusalFor(error, config.name);
  }

  async function claimsFor(query: string, verifier: string): Promise<object> {
    const [server, url] = [await provider(), new URL(redirectUri)];
    url.search = query;
    const tokens = await client.authorizationCodeGrant(server, url, {
      pkceCodeVerifier: verifier,
      expectedState: derive('state', verifier),
      expectedNonce: derive('nonce', verifier),
    });
    const claims = tokens.claims();
    if (!claims) throw new Error('the provider gave no ID token');
    const isComplete = [config.userClaim, config.groupsClaim].every(
      (name) => claimOf(claims, name) !== undefined,
    );
    if (isComplete || !server.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await client.fetchUserInfo(server, tokens.access_token, claims.sub)), ...claims };
  }

  return {
    async start() {
      const verifier = client.randomPKCECodeVerifier();
      const url = client.buildAuthorizationUrl(await provider().catch(explain), {
        redirect_uri: redirectUri,
        scope: config.scopes.join(' '),
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        state: derive('state', verifier),
        nonce: derive('nonce', verifier),
      });
      return { url: url.href, verifier };
    },
    async finish(query, verifier) {
      if (new URLSearchParams(query).get('state') !== derive('state', verifier))
        throw new RankwatchError('forbidden', 'That sign-in was not started in this tab. Sign in again.');
      if (exchanges >= EXCHANGES_AT_ONCE)
        throw new RankwatchError(
          'unavailable',
          `The hub is at its limit of ${EXCHANGES_AT_ONCE} sign-ins at once. Try again.`,
        );
      exchanges++;
      const claims = await claimsFor(query, verifier)
        .finally(() => exchanges--)
        .catch(explain);
      return identityIn(claims, config);
    },
  };
}

async function discover({ issuer, clientId, clientSecretFile }: OidcConfig): Promise<client.Configuration> {
  const secret = clientSecretFile === undefined ? undefined : readSecretFile(clientSecretFile);
  const authenticate: client.ClientAuth = (server, ...request) => {
    if (secret === undefined) return client.None()(server, ...request);
    const hasBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    return (hasBasic ? client.ClientSecretBasic : client.ClientSecretPost)(secret)(server, ...request);
  };
  // The configuration file allows http only on loopback.
  const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
  return await client.discovery(new URL(issuer), clientId, undefined, authenticate, {
    execute,
    timeout: TIMEOUT_SECONDS,
  });
}

const fieldsSchema = z.record(z.string(), z.unknown());
const groupsSchema = z.union([z.array(z.string()), z.string().transform((group) => [group])]).catch([]);

/** A name with dots is also a path, as in Keycloak's `realm_access.roles`. */
function claimOf(claims: unknown, name: string): unknown {
  const fieldOf = (value: unknown, field: string): unknown => fieldsSchema.safeParse(value).data?.[field];
  return fieldOf(claims, name) ?? name.split('.').reduce(fieldOf, claims);
}

function identityIn(claims: object, { name, userClaim, groupsClaim, userDomain }: OidcConfig): Identity {
  const user = claimOf(claims, userClaim);
  if (typeof user !== 'string')
    throw new RankwatchError(
      'forbidden',
      `${name} gave no user name in the claim ${userClaim}. It gave ${truncate(Object.keys(claims).join(', '), 300)}. The hub's administrator sets user-claim and scopes.`,
    );
  if (userClaim === 'email' && String(claimOf(claims, 'email_verified')) === 'false')
    throw new RankwatchError('forbidden', `${name} has not verified your mail address.`);
  return { person: unixNameOf(user, userDomain), groups: groupsSchema.parse(claimOf(claims, groupsClaim)) };
}

/** `fetch` and openid-client keep the reason in an error's cause. */
function describe(error: unknown): string {
  if (error instanceof client.ResponseBodyError || error instanceof client.AuthorizationResponseError)
    return truncate([error.error, error.error_description].filter(Boolean).join(': '), 300);
  if (error instanceof client.WWWAuthenticateChallengeError)
    return error.cause[0]?.parameters.error ?? `status ${error.status}`;
  if (error instanceof RankwatchError || !(error instanceof Error)) return messageOf(error);
  if (error.cause instanceof Response)
    return `${error.message} (${error.cause.status} from ${error.cause.url})`;
  return error.cause instanceof Error ? `${error.message} (${describe(error.cause)})` : error.message;
}

/** For somebody who has not signed in, so it names no file and no address. */
function refusalFor(error: unknown, name: string): RankwatchError {
  if (error instanceof client.AuthorizationResponseError)
    return new RankwatchError('forbidden', `${name} refused the sign-in (${describe(error)}).`);
  if (error instanceof client.ResponseBodyError || error instanceof client.WWWAuthenticateChallengeError)
    return new RankwatchError(
      'forbidden',
      `${name} refused the hub's request (${describe(error)}). If it does so again, tell the hub's administrator.`,
    );
  const isSilent =
    error instanceof client.ClientError
      ? error.code === 'OAUTH_TIMEOUT'
      : messageOf(error) === 'fetch failed';
  return new RankwatchError(
    'unavailable',
    isSilent
      ? `The hub cannot reach ${name}. Try again later.`
      : `The hub cannot sign you in with ${name}. Its log tells the administrator why.`,
  );
}
