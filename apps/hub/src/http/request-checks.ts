import type { IncomingHttpHeaders } from 'node:http';

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/**
 * Why a request must not be served, if it must not. The Host check defeats DNS rebinding; it allows any port,
 * since an ssh tunnel may change it. The Origin check keeps other sites' pages out.
 */
export function foreignReason({ host = '', origin }: IncomingHttpHeaders): string | undefined {
  if (!LOOPBACK_HOST.test(host)) return 'This hub answers only to localhost.';
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    return 'This hub answers only its own pages.';
  }
  return undefined;
}

export function bearerToken({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}
