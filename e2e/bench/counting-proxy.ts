/** Stands between a cluster's agents and its hub, and counts what each host sends. The product knows nothing of it. */
import type { Cluster } from '../support/cluster.ts';
import { HUB } from '../support/fleet.ts';

const PORT = 7421;
/** It runs on head, since only the cluster's own hosts reach that. */
const PROGRAM = `net.createServer({ noDelay: true }, (agent) => {
  const hub = net.connect({ host: 'head', port: ${new URL(HUB).port}, noDelay: true });
  const host = 'n' + agent.remoteAddress.split('.').at(-1);
  agent.on('data', ({ length }) => console.log(host, Date.now(), length));
  stream.pipeline(agent, hub, agent, () => {});
}).listen(${PORT}, 'head', () => console.error('listening'))`;

export interface CountingProxy {
  url: string;
  /** Of TCP's payload, between two times on the wall clock. */
  bytesFrom(host: string, since: number, until: number): number;
}

export async function startCountingProxy(cluster: Cluster): Promise<CountingProxy> {
  const proxy = cluster.startAsRoot('head', [process.execPath, '-e', PROGRAM]);
  await proxy.prints(/listening/);
  return {
    url: `http://head:${PORT}`,
    bytesFrom: (host, since, until) =>
      [...proxy.stdout.matchAll(new RegExp(`^${host} (\\d+) (\\d+)\n`, 'gm'))]
        .filter(([, at]) => Number(at) >= since && Number(at) <= until)
        .reduce((sum, [, , bytes]) => sum + Number(bytes), 0),
  };
}
