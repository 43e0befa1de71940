/** npm's oidc-provider, and oauth2-proxy as a portal that signs people in with it, both on loopback. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Provider } from 'oidc-provider';
import type { Sandbox } from './sandbox.ts';
import { deployTool } from './tools.ts';
import { until } from './until.ts';

export const CLIENT = { id: 'rankwatch', secret: 'the-secret-of-the-client' };
export const portalTool = deployTool('oauth2-proxy');

/** The provider's own pages fetch a font from the internet. */
const LOGIN_PAGE = `<!doctype html><title>Lab</title><form method="post"><label>User <input name="user"></label>
  <button>Log in</button><button name="cancel">Cancel</button></form>`;

export interface IdentityProvider {
  issuer: string;
  close(): void;
}

/** Any name logs in, with no password. `olga` is in the group `hpc-admins`. Names and groups are not in the ID token. */
export async function startProvider(redirectUri: string): Promise<IdentityProvider> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [redirectUri] }],
    claims: { profile: ['preferred_username', 'groups'], email: ['email', 'email_verified'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims() {
        const name = sub.replace('id-', '');
        const groups = name === 'olga' ? ['hpc', 'hpc-admins'] : ['hpc'];
        return { sub, preferred_username: name, groups, email: `${name}@lab.example`, email_verified: true };
      },
    }),
  });

  async function logIn(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    const form = new URLSearchParams(await text(request));
    if (form.has('cancel'))
      return await provider.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = `id-${form.get('user')}`;
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope('openid profile email');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return await provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  server.on(
    'request',
    (request, response) => void (request.url?.startsWith('/interaction/') ? logIn : serve)(request, response),
  );
  return { issuer, close: () => server.close().closeAllConnections() };
}

export async function startPortal(
  sandbox: Sandbox,
  port: number,
  issuer: string,
  options: string[],
): Promise<void> {
  const url = `http://127.0.0.1:${port}`;
  const portal = sandbox.start([
    portalTool,
    `--http-address=127.0.0.1:${port}`,
    `--redirect-url=${url}/oauth2/callback`,
    '--provider=oidc',
    `--oidc-issuer-url=${issuer}`,
    `--client-id=${CLIENT.id}`,
    `--client-secret=${CLIENT.secret}`,
    '--code-challenge-method=S256',
    '--email-domain=*',
    `--cookie-secret=${'c'.repeat(32)}`,
    '--cookie-secure=false',
    '--skip-provider-button',
    ...options,
  ]);
  await until(
    () => `oauth2-proxy: ${portal.stdout}${portal.stderr}`,
    () =>
      fetch(`${url}/ping`).then(
        ({ ok }) => ok,
        () => false,
      ),
  );
}
