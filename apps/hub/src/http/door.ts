import { once } from 'node:events';
import { createServer } from 'node:https';
import { hostname, networkInterfaces } from 'node:os';
import { DOOR_TLS, limits, type Endpoint, type Ticket } from '@rankwatch/core';
import { WebSocketServer } from 'ws';
import { bindAgent } from './agent-socket.ts';
import { portOf } from './port.ts';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** The port at which a run's own hub lets in the agents of its other hosts. It serves nothing else. */
export interface Door {
  readonly ticket: Ticket;
  close(): void;
}

/** Without the secret, no connection gets past its TLS handshake. It listens on every interface, unless `host` names one. */
export async function openDoor(endpoint: Endpoint, secret: string, host?: string): Promise<Door> {
  const server = createServer(
    { ...DOOR_TLS, handshakeTimeout: HANDSHAKE_TIMEOUT_MS, pskCallback: () => Buffer.from(secret, 'hex') },
    (_request, response) => response.writeHead(404).end(),
  );
  await once(server.listen({ host, port: 0, backlog: limits.hostsPerRun }), 'listening');
  const agents = new WebSocketServer({ server, maxPayload: limits.frameBytes });
  agents.on('connection', (socket) => bindAgent(socket, endpoint));
  return {
    ticket: { addresses: ownAddresses(), port: portOf(server), secret },
    close() {
      for (const client of agents.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}

/** The name first, since a site resolves it to the network that its nodes should use. */
function ownAddresses(): string[] {
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const routable = all.filter(({ internal, address }) => !internal && !address.startsWith('fe80:'));
  const inOrder = routable.toSorted((a, b) => a.family.localeCompare(b.family)).map(({ address }) => address);
  return [hostname(), ...inOrder.slice(0, 24), '127.0.0.1'];
}
