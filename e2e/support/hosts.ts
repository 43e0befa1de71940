/** Hosts on one machine: each is an agent with a host name of its own. Their ranks meet on loopback. */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import type { Command } from './command.ts';
import { builtCommand, type RunningHub, type Sandbox } from './sandbox.ts';

export const hostTools = ['unshare', 'hostname', 'ip'];

async function startAgent(
  sandbox: Sandbox,
  hub: RunningHub,
  name: string,
  namespaces: string[],
  setUp: string,
): Promise<Command> {
  const agent = sandbox.start(
    [
      'unshare',
      '--map-root-user',
      '--uts',
      ...namespaces,
      'sh',
      '-ec',
      `hostname "$0"; ${setUp} exec "$@"`,
      name,
      ...builtCommand,
      'agent',
      '--hub',
      hub.url,
    ],
    { RANKWATCH_TOKEN: hub.token },
  );
  await agent.prints(/is connected to/);
  return agent;
}

export function startHost(sandbox: Sandbox, hub: RunningHub, name: string): Promise<Command> {
  return startAgent(sandbox, hub, name, [], '');
}

/** It has a loopback of its own, so no rank reaches it. Its agent reaches the hub through a socket file. */
export async function startCutOffHost(sandbox: Sandbox, hub: RunningHub, name: string): Promise<Command> {
  const port = Number(new URL(hub.url).port);
  const outside = createServer((socket) => {
    const onward = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  await once(outside.listen(join(sandbox.folder, 'hub.socket')).unref(), 'listening');
  const inside = `net.createServer((s) => s.pipe(net.connect("hub.socket")).pipe(s)).listen(${port}, "127.0.0.1")`;
  return await startAgent(
    sandbox,
    hub,
    name,
    ['--net'],
    `ip link set lo up; "${process.execPath}" -e '${inside}' &`,
  );
}
