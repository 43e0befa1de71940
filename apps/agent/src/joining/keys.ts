/** The agent's side of the port at which a run's own coordinator lets in the agents of its other hosts. */
import { createHash, createHmac } from 'node:crypto';
import type { ConnectionOptions } from 'node:tls';
import type { AgentEndpoint, JoinKey } from '@rankwatch/core';
import { dialHub } from '../uplink/dial.ts';

/** Short, since an address that leads nowhere holds up the next one. */
const HANDSHAKE_TIMEOUT_MS = 2500;

/** A key's secret is a pre-shared key, with which each end proves itself to the other. */
export const JOIN_TLS = {
  ciphers: 'ECDHE-PSK-AES128-CBC-SHA256:ECDHE-PSK-CHACHA20-POLY1305',
  maxVersion: 'TLSv1.2',
} as const;

/** Names the run's folder of segments. Only its ranks, and whoever holds the run's own secret, know it. */
export function folderTagOf(secret: string): string {
  return createHash('sha256').update(`folder ${secret}`).digest('hex').slice(0, 16);
}

/** From the run's own secret, one that is good for that host alone. */
export function secretOfHost(runSecret: string, host: string): string {
  return createHmac('sha256', runSecret).update(host).digest('hex');
}

/** Nothing unless the host has shown, by the tag, that ranks of the run are on it. */
export function keyForHost(
  runKey: JoinKey,
  host: string,
  tag = folderTagOf(runKey.secret),
): JoinKey | undefined {
  return tag === folderTagOf(runKey.secret)
    ? { ...runKey, secret: secretOfHost(runKey.secret, host) }
    : undefined;
}

/** Tries the key's addresses in turn. The secret is the key of the connection, and is itself never sent. */
export function dialCoordinator(
  { addresses, port, secret }: JoinKey,
  host: string,
  endpoint: AgentEndpoint,
  onProblem: (problem: string) => void,
): () => void {
  const tls: Pick<ConnectionOptions, 'pskCallback'> = {
    pskCallback: () => ({ psk: Buffer.from(secret, 'hex'), identity: host }),
  };
  // There is no certificate whose name could be checked, and with these ciphers a server cannot offer one.
  const socket = { ...JOIN_TLS, ...tls, rejectUnauthorized: false, handshakeTimeout: HANDSHAKE_TIMEOUT_MS };
  let turn = 0;
  return dialHub({
    locate() {
      const address = addresses[turn % addresses.length] ?? '';
      return {
        url: `https://${address.includes(':') ? `[${address}]` : address}:${port}`,
        token: '-',
        socket,
      };
    },
    endpoint,
    onConnected: () => {},
    onProblem({ url }, { text }) {
      turn++;
      onProblem(`cannot reach ${url.replace('https://', '')}: ${text}`);
    },
  });
}
