/** No container engine runs here, so the image's commands and the services' run on the cluster's hosts instead. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCommand } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { deployTool, requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const root = join(import.meta.dirname, '../..');
const compose = deployTool('docker-compose');

interface Service {
  hostname?: string;
  command: string[];
  environment?: object;
  healthcheck?: { test: string[] };
  volumes: { source: string; target: string }[];
}

function readServices(): Record<string, Service> {
  const text = execFileSync(compose, ['config', '--format', 'json'], { cwd: root, encoding: 'utf8' });
  return (JSON.parse(text.replaceAll('$$', '$')) as { services: Record<string, Service> }).services;
}

const instructions = readFileSync(join(root, 'Dockerfile'), 'utf8').split('\n');

/** The last stage as a script. The first stage's result is this checkout's own build. */
function imageScript(): string[] {
  return instructions.slice(instructions.findLastIndex((line) => line.startsWith('FROM'))).flatMap((line) => {
    const [, from, to] = /^COPY --from=build \/src\/(\S+) (\S+)$/.exec(line) ?? [];
    if (from) return [`mkdir -p $(dirname ${to})`, formatCommand(['cp', '-r', join(root, from), to!])];
    if (line.startsWith('ENV ')) return [`export ${line.slice(4)}`];
    return line.startsWith('RUN ') && !line.includes('apt-get')
      ? [line.slice(4).replace('-o node', '-o ada')]
      : [];
  });
}

function startContainer(cluster: Cluster, host: string, service: Service, command = service.command) {
  const mounts = service.volumes.flatMap(({ source, target }) => {
    const volume = join(cluster.home, `volume-${source}`);
    return [`[ -d ${volume} ] || cp -a ${target} ${volume}`, `mount --bind ${volume} ${target}`];
  });
  const script = [
    'cp "$0" /run/bed/scratch/node.$$',
    'for folder in /opt /var/lib /usr/local/bin; do mount -t tmpfs -o mode=755 image $folder; done',
    'mv /run/bed/scratch/node.$$ /usr/local/bin/node',
    ...imageScript(),
    ...mounts,
    `hostname ${service.hostname ?? 'one-off'}`,
    'export PATH=/usr/local/bin:/usr/bin:/bin',
    'exec setpriv --reuid=4242 --regid=4242 --clear-groups "$@"',
  ];
  return cluster.startAsRoot(host, [
    'unshare',
    '--mount',
    '--uts',
    'sh',
    '-ec',
    script.join('\n'),
    process.execPath,
    ...command,
  ]);
}

test("the image's packages exist, and it is built as the checkout is", ({ skip }) => {
  requireTools(skip, 'apt-get');
  const packages = instructions.flatMap(
    (line) => /--no-install-recommends ([^&]+)/.exec(line)?.[1]!.trim().split(' ') ?? [],
  );
  expect(packages).toContain('libfabric-dev');
  expect(execFileSync('apt-get', ['install', '--simulate', ...packages], { encoding: 'utf8' })).toContain(
    'newly installed',
  );
  expect(instructions).toContain('RUN scripts/build');
});

test('the compose file gives a hub and three healthy agents, with no secret in it', async ({
  cluster,
  skip,
}) => {
  requireTools(skip, compose);
  const services = readServices();
  const { tokens, hub, ...agents } = services;
  expect(Object.values(services).filter(({ environment }) => environment)).toEqual([]);
  cluster.asRoot('head', 'sh', '-c', 'echo 10.88.0.254 hub >> /etc/hosts');
  const isHealthy = async (host: string, service: Service) => {
    const [form, ...words] = service.healthcheck!.test;
    return (
      (await startContainer(cluster, host, service, form === 'CMD' ? words : ['sh', '-c', ...words])
        .exited) === 0
    );
  };

  const first = startContainer(cluster, 'head', tokens!);
  expect(await first.exited, first.stderr).toBe(0);
  const running = startContainer(cluster, 'head', hub!);
  await until('a healthy hub', () => isHealthy('head', hub!));
  expect(await startContainer(cluster, 'head', tokens!).exited).toBe(0);
  for (const [name, agent] of Object.entries(agents)) {
    await startContainer(cluster, name, agent).prints(/is connected to/);
    expect(await isHealthy(name, agent)).toBe(true);
  }

  const words = 'rankwatch bench barrier --hosts n[1-3] --iterations 2 --warmup 0'.split(' ');
  const bench = startContainer(cluster, 'head', hub!, words);
  expect(await bench.exited, bench.stderr).toBe(0);
  expect(bench.stdout).toContain('3 ranks on 3 hosts');
  expect(running.stdout + running.stderr + first.stdout + first.stderr).not.toContain('rw_');
});
