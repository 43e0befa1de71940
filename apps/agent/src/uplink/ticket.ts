/** The agent's side of a door: the port at which a run's own hub lets in the agents of its other hosts. */
import { createHash } from 'node:crypto';
import type { ConnectionOptions } from 'node:tls';
import { DOOR_TLS, type Endpoint, type Ticket } from '@rankwatch/core';
import type { ClientOptions } from 'ws';
import { dialHub } from './dial.ts';

/** Short, since an address that leads nowhere holds up the next one. */
const HANDSHAKE_TIMEOUT_MS = 2500;

/** Names the run's folder of segments, so that only whoever holds the secret can have an agent read it. */
export function folderTagOf(secret: string): string {
  return createHash('sha256').update(`folder ${secret}`).digest('hex').slice(0, 16);
}

/** Tries the ticket's addresses in turn. The secret is the key of the connection, and is itself never sent. */
export function dialDoor(
  { addresses, port, secret }: Ticket,
  endpoint: Endpoint,
  onProblem: (problem: string) => void,
): () => void {
  const tls: Pick<ConnectionOptions, 'pskCallback'> = {
    pskCallback: () => ({ psk: Buffer.from(secret, 'hex'), identity: 'agent' }),
  };
  // There is no certificate whose name could be checked, and with these ciphers a server cannot offer one.
  const socket: ClientOptions = {
    ...DOOR_TLS,
    ...tls,
    rejectUnauthorized: false,
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
  };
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
