/** Keeps people's ways of signing in, and their sessions, in step with the configuration file. */
import type { IncomingMessage, Server } from 'node:http';
import { messageOf, RankwatchError, SIGN_IN_CALLBACK, type SignInMethods } from '@rankwatch/core';
import type { SignInConfig } from '@rankwatch/core/config';
import { principalFor, type Identity } from '../auth/identity.ts';
import type { OidcClient } from '../auth/oidc.ts';
import { portalIdentity, readPortalSecret } from '../auth/portal.ts';
import type { Principal } from '../auth/principal.ts';
import { readSecretFile } from '../auth/secret-file.ts';
import type { Hub } from '../hub.ts';
import { hashOf } from '../store/secrets.ts';
import type { SessionRow } from '../store/session-tables.ts';
import { openSession, type OpenedSession } from './open-session.ts';
import { listenForPortal, type PortalSocket } from './portal-socket.ts';

const FOLLOW_EVERY_MS = 500;

/** A session ends when these change, since its role may no longer be due. */
function groundsOf({ roles, oidc, portal }: SignInConfig, method: 'oidc' | 'portal'): string {
  const settings =
    method === 'oidc'
      ? oidc && { ...oidc, name: null, clientSecretFile: null }
      : portal && { ...portal, signOutUrl: null };
  return hashOf(JSON.stringify([roles, settings]));
}

const isOutdated = ({ method, grounds }: SessionRow, config: SignInConfig): boolean =>
  method !== 'cluster' && grounds !== groundsOf(config, method);

export class SignIn {
  readonly #hub: Hub;
  readonly #server: Server;
  readonly #url: string | undefined;
  #oidc: { settings: string; client: Promise<OidcClient> } | undefined;
  #socket: { settings: string; listener: PortalSocket } | undefined;
  #followed = '';
  #problems: string[] = [];
  #turn: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  /**
   * `url` is the dashboard's public address. Without one, only tokens are offered: the hubs that users start for
   * themselves read the site's configuration too, and must not let the site's people in.
   */
  constructor(hub: Hub, server: Server, url: string | undefined) {
    this.#hub = hub;
    this.#server = server;
    this.#url = url;
  }

  async start(): Promise<void> {
    if (this.#url === undefined) return;
    await this.#follow();
    const turn = (): void => void (this.#turn ??= this.#follow().finally(() => (this.#turn = undefined)));
    this.#timer = setInterval(turn, FOLLOW_EVERY_MS).unref();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#turn;
    this.#socket?.listener.close();
  }

  methodsFor({ headers }: IncomingMessage): Omit<SignInMethods, 'command'> {
    const { oidc, portal } = this.#config;
    return {
      oidc: oidc ? { name: oidc.name } : null,
      portal: portal && portal.userHeader in headers ? { signOutUrl: portal.signOutUrl ?? null } : null,
    };
  }

  /**
   * The token, or nothing if this request may not use it. A portal's session holds only while the portal names the same
   * person with the same role, so that the next user of a browser does not get it.
   */
  usableToken(token: string, request: IncomingMessage): string {
    const session = this.#hub.store.tokens.sessions.recordOf(token);
    if (!session) return token;
    if (isOutdated(session, this.#hub.config().signIn)) return '';
    if (session.method !== 'portal') return token;
    const named = this.portalUser(request);
    return named?.person === session.person && named.role === session.role ? token : '';
  }

  portalUser(request: IncomingMessage): Principal | undefined {
    try {
      return principalFor(this.#portalIdentity(request), this.#config.roles);
    } catch (error) {
      if (error instanceof RankwatchError) return undefined;
      throw error;
    }
  }

  async byPortal(request: IncomingMessage): Promise<OpenedSession> {
    return await this.#open(this.#portalIdentity(request), 'portal', this.#config);
  }

  /** `origin` is that of the page which asks. The provider returns to the public one, whose tab must have begun the sign-in. */
  async startOidc(origin: string | undefined): ReturnType<OidcClient['start']> {
    const client = await this.#oidcClient();
    if (origin !== undefined && !`${this.#url}/`.startsWith(`${origin}/`))
      throw new RankwatchError('usage', `Sign in at ${this.#url}/, which is this hub's public address.`);
    return await client.start();
  }

  async finishOidc(query: string, verifier: string): Promise<OpenedSession> {
    const [config, client] = [this.#config, await this.#oidcClient()];
    return await this.#open(await client.finish(query, verifier), 'oidc', config);
  }

  get #config(): SignInConfig {
    const { signIn } = this.#hub.config();
    return this.#url === undefined ? { ...signIn, oidc: undefined, portal: undefined } : signIn;
  }

  #open(identity: Identity, method: 'oidc' | 'portal', config: SignInConfig): Promise<OpenedSession> {
    const principal = principalFor(identity, config.roles);
    return openSession(this.#hub, { ...principal, method, grounds: groundsOf(config, method) });
  }

  #portalIdentity({ headersDistinct: headers, socket }: IncomingMessage): Identity {
    const { portal } = this.#config;
    if (!portal) throw new RankwatchError('not-found', 'This hub has no sign-in by a portal.');
    try {
      return portalIdentity({ headers, isOverSocket: this.#socket?.listener.has(socket) ?? false }, portal);
    } catch (error) {
      if (!(error instanceof RankwatchError) || error.code !== 'unavailable') throw error;
      throw new RankwatchError(
        'unavailable',
        "The hub cannot use the portal's secret. Its log tells the administrator why.",
      );
    }
  }

  #oidcClient(): Promise<OidcClient> {
    const { oidc } = this.#config;
    if (!oidc) throw new RankwatchError('not-found', 'This hub has no sign-in by OpenID Connect.');
    const settings = JSON.stringify(oidc);
    if (this.#oidc?.settings !== settings) {
      // Loaded late, since it calls `fetch`, which a hub under `ulimit -v` cannot.
      const client = import('../auth/oidc.ts').then(({ createOidcClient }) =>
        createOidcClient(oidc, `${this.#url}${SIGN_IN_CALLBACK}`, this.#hub.log),
      );
      this.#oidc = { settings, client };
    }
    return this.#oidc.client;
  }

  /** What fails is tried again at each turn, and logged once. Tokens and agents work meanwhile. */
  async #follow(): Promise<void> {
    const config = this.#config;
    const [clientSecret, portalSecret] = [config.oidc?.clientSecretFile, config.portal?.secretFile];
    const steps = [
      async () => this.#endOutdated(config),
      async () => clientSecret && readSecretFile(clientSecret),
      async () => portalSecret && readPortalSecret(portalSecret),
      () => this.#listen(config),
    ];
    const results = await Promise.allSettled(steps.map((step) => step()));
    // The private folder of each try has another name.
    const problems = results.flatMap((each) =>
      each.status === 'rejected' ? messageOf(each.reason).replace(/\/\.\w{6}\b(\/s)?/g, '') : [],
    );
    for (const problem of problems) if (!this.#problems.includes(problem)) this.#hub.log.error(problem);
    this.#problems = problems;
  }

  #endOutdated(config: SignInConfig): void {
    const grounds = { oidc: groundsOf(config, 'oidc'), portal: groundsOf(config, 'portal') };
    if (this.#followed === (this.#followed = grounds.oidc + grounds.portal)) return;
    this.#hub.store.tokens.sessions.end(
      (each) => each.method !== 'cluster' && each.grounds !== grounds[each.method],
    );
  }

  async #listen({ portal }: SignInConfig): Promise<void> {
    const settings = JSON.stringify([portal?.socket, portal?.socketGroup]);
    if (this.#socket?.settings === settings) return;
    const old = this.#socket;
    this.#socket = undefined;
    old?.listener.close();
    if (portal?.socket === undefined) return;
    this.#socket = {
      settings,
      listener: await listenForPortal(this.#server, portal.socket, portal.socketGroup),
    };
    this.#hub.log.info(`listening for the portal on ${portal.socket}`);
  }
}
