import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export interface Tunnel {
  url: string;
  /** Nothing passes any more, and nothing is closed. The connections of this time stay dead for good. */
  silence(): void;
  /** Every connection is closed, as if the hub had stopped. */
  cut(): void;
  restore(): void;
  close(): void;
}

/** A TCP proxy on loopback in front of the hub, as an ssh tunnel is. */
export async function openTunnel(hubUrl: string): Promise<Tunnel> {
  let state: 'open' | 'silent' | 'cut' = 'open';
  const sockets = new Set<Socket>();
  const hold = (socket: Socket): Socket => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };
  const server = createServer((near) => {
    hold(near);
    if (state === 'cut') near.destroy();
    if (state === 'open') near.pipe(hold(connect(Number(new URL(hubUrl).port), '127.0.0.1'))).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  function cut(): void {
    state = 'cut';
    for (const socket of sockets) socket.destroy();
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    silence() {
      state = 'silent';
      for (const socket of sockets) socket.unpipe();
    },
    cut,
    restore() {
      state = 'open';
    },
    close() {
      cut();
      server.close();
    },
  };
}
