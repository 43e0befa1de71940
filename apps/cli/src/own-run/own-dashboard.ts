import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { pipeline } from 'node:stream';
import { isatty } from 'node:tty';
import { waitUntil, type Agent } from '@rankwatch/agent';
import { connectInProcess, messageOf, portOf } from '@rankwatch/core';
import { stderrDescriptor } from '../front/connection.ts';
import { findAllocation } from '../nodes/allocation.ts';
import { say } from '../output/say.ts';
import { localPrincipal } from '../runtime/local-user.ts';
import type { OwnRun } from './own-run.ts';

const MIRRORED_WITHIN_MS = 2000;

interface Served {
  port: number;
  close(): Promise<void>;
}

/**
 * Prints a link to the run, for as long as it lasts. Most links are never opened, so until one is, this only holds the port.
 * Resolves to a function that closes it.
 */
export async function offerDashboard(
  agent: Agent,
  own: OwnRun,
  isRemote: boolean,
): Promise<() => Promise<void>> {
  const token = `rw_${randomBytes(32).toString('base64url')}`;
  const sockets = new Set<Socket>();
  let served: Promise<Served | undefined> | undefined;

  async function forward(socket: Socket): Promise<void> {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    served ??= serve(agent, own, token).catch(tellFailure);
    const { port } = (await served) ?? {};
    if (port === undefined) socket.destroy();
    else pipeline(socket, connect({ port, host: '127.0.0.1', noDelay: true }), socket, () => {});
  }

  const server = createServer({ noDelay: true }, (socket) => void forward(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening').then(() => {
    const port = portOf(server);
    const tunnel = isRemote ? [`to open it from your own machine: ${tunnelCommand(port)}`] : [];
    return say(`dashboard: http://127.0.0.1:${port}/runs/${own.run.meta.id}#token=${token}`, ...tunnel);
  }, tellFailure);
  return async () => {
    server.close();
    for (const socket of sockets) socket.destroy();
    await (await served)?.close();
  };
}

function tellFailure(error: unknown): undefined {
  say(`no dashboard for this run: ${messageOf(error)}`);
}

/** A hub in memory, which mirrors the run's log as any other hub would. */
async function serve(agent: Agent, own: OwnRun, secret: string): Promise<Served> {
  const { startTemporaryHub } = await import('../hubs/temporary-hub.ts');
  const { hub, server, close } = await startTemporaryHub();
  // Off a terminal the link lands in a log that others may read, so it lets them look and no more.
  await hub.store.tokens.create(localPrincipal(isatty(stderrDescriptor) ? 'operator' : 'viewer'), { secret });
  const uplink = agent.addUplink({ onRefused: tellFailure });
  uplink.add(own.logFor((message) => uplink.send(message)));
  connectInProcess(uplink.endpoint, hub.agentEndpoint(localPrincipal('user')));
  await waitUntil(() => Boolean(hub.runs.live(own.run.meta.id)?.run.checkpoint), MIRRORED_WITHIN_MS);
  return { port: server.port, close };
}

/** The dashboard is on loopback, so the tunnel must end on this host. A compute node is reached by way of the login node. */
function tunnelCommand(port: number): string {
  const { person } = localPrincipal('user');
  const { submitHost = hostname() } = findAllocation() ?? {};
  const jump = submitHost === hostname() ? '' : ` -J ${person}@${submitHost}`;
  return `ssh -N -L ${port}:127.0.0.1:${port}${jump} ${person}@${hostname()}`;
}
