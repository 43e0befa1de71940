import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { TOKEN_HEADER } from '@rankwatch/core';

/** By which names, and under which path, a hub is reached. */
export interface Site {
  scheme: 'http' | 'https';
  /** Besides localhost and addresses, in lower case. */
  hostNames: string[];
  /** The proxy's, if there is one. */
  publicOrigin: string | undefined;
  /** Empty, or `/path`. */
  basePath: string;
  isLoopbackOnly: boolean;
}

/**
 * Why a request must not be served, if it must not. The Host check defeats DNS rebinding, which needs a name; it
 * allows any port, since an ssh tunnel may change it. The Origin check keeps other sites' pages out.
 */
export function foreignReason({ host = '', origin }: IncomingHttpHeaders, site: Site): string | undefined {
  const name = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/.exec(host.toLowerCase())?.[1] ?? '';
  const isAddress = !site.isLoopbackOnly && isIP(name.replace(/^\[|\]$/g, '')) !== 0;
  if (!isAddress && !['localhost', '127.0.0.1', '[::1]', ...site.hostNames].includes(name))
    return 'This hub does not answer to that name. Its --allow-host and --public-url add names.';
  const ownOrigins = [`${site.scheme}://${host.toLowerCase()}`, site.publicOrigin];
  if (origin !== undefined && !ownOrigins.includes(origin.toLowerCase()))
    return 'This hub answers only its own pages.';
  return undefined;
}

/** Some proxies take the base path off and some leave it on, so the hub serves both. */
export function withoutBasePath(url: string, { basePath }: Site): string {
  const rest = url.slice(basePath.length);
  if (basePath === '' || !url.startsWith(basePath) || !/^([/?]|$)/.test(rest)) return url;
  return rest.startsWith('/') ? rest : `/${rest}`;
}

/** Empty where there is none. */
export function presentedToken(headers: IncomingHttpHeaders): string {
  return String(headers[TOKEN_HEADER] ?? bearerToken(headers) ?? '');
}

function bearerToken({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}
