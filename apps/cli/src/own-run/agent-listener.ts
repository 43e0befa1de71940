import { once } from 'node:events';
import { createServer } from 'node:https';
import { hostname, networkInterfaces } from 'node:os';
import { WebSocketServer } from 'ws';
import { JOIN_TLS, secretOfHost } from '@rankwatch/agent';
import {
  decodeAgentMessage,
  encodeMessage,
  limits,
  portOf,
  receiveFrame,
  type HubEndpoint,
  type JoinKey,
} from '@rankwatch/core';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** The port at which a run's own coordinator lets in the agents of its other hosts. It serves nothing else. */
export interface AgentListener {
  /** With the run's own secret, from which each host's is made. */
  readonly key: JoinKey;
  close(): void;
}

/** Without its host's secret, no connection gets past its TLS handshake. It listens on every interface, unless `address` names one. */
export async function listenForAgents(
  secret: string,
  endpointFor: (host: string) => HubEndpoint,
  address?: string,
): Promise<AgentListener> {
  const hosts = new WeakMap<object, string>();
  const pskCallback = (socket: object, host: string): Buffer => {
    hosts.set(socket, host);
    return Buffer.from(secretOfHost(secret, host), 'hex');
  };
  const server = createServer(
    { ...JOIN_TLS, handshakeTimeout: HANDSHAKE_TIMEOUT_MS, pskCallback },
    (_request, response) => response.writeHead(404).end(),
  );
  await once(server.listen({ host: address, port: 0, backlog: limits.hostsPerRun }), 'listening');
  const agents = new WebSocketServer({ server, maxPayload: limits.frameBytes });
  agents.on('connection', (socket, request) => {
    const receiver = endpointFor(hosts.get(request.socket) ?? '')({
      send: (message) => socket.send(encodeMessage(message)),
      backlogBytes: () => socket.bufferedAmount,
      close: () => socket.close(),
    });
    socket.on('message', (frame: Buffer) => receiveFrame(receiver, decodeAgentMessage, frame.toString()));
    // ws closes the socket itself after an error.
    socket.on('error', () => {}).on('close', () => receiver.closed());
  });
  return {
    key: { addresses: ownAddresses(), port: portOf(server), secret },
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
