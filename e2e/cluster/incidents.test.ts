/** Incidents that take two hosts, in stock Open MPI. Each finding's advice is then followed, and must cure the job. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isOpen, type UnpackedFinding, type Report } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { compileShim } from '../support/faulty-shim.ts';
import { example } from '../support/manual.ts';
import { endsAtOnce, openMpi, stacks } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

test.override({ nodeCount: 2 });

function watch(cluster: Cluster, report: string, stallAfter: string, job: string[], env: NodeJS.ProcessEnv) {
  const options = ['--hosts', 'n[1-2]', '--stall-after', stallAfter, '--no-stacks', '--report', report];
  return cluster.rankwatch('head', ['watch', ...options, '--', openMpi.mpirun, ...job], {
    ...endsAtOnce,
    ...env,
  });
}

const reportIn = (cluster: Cluster, name: string) => JSON.parse(cluster.read(name)) as Report;

async function expectCure(
  cluster: Cluster,
  { nextStep }: UnpackedFinding,
  job: string[],
  env: NodeJS.ProcessEnv,
) {
  const advice = /`(--mca [^`]+)`/.exec(nextStep)![1]!.split(' ');
  const cured = watch(cluster, 'cured.json', '60s', [...advice, ...job], env);
  expect(await cured.exited, cured.stderr).toBe(0);
  expect(reportIn(cluster, 'cured.json').findings).toEqual([]);
}

// Open MPI connects the ranks of one host in MPI_Init, and others only when a thread first sends.
test('an address that is garbled while threads connect over UCX', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const exported = ['UCX_TLS', 'UCX_NET_DEVICES', 'FAULT=race', `LD_PRELOAD=${compileShim(cluster.home)}`];
  const program = cluster.compile(openMpi, 'ok_threads_send.c');
  const job = [...exported.flatMap((each) => ['-x', each]), '-np', '2', '-host', 'n1,n2', program];
  const failed = watch(cluster, 'report.json', '60s', job, stacks.ucx);
  expect(await failed.exited).not.toBe(0);

  const { findings } = reportIn(cluster, 'report.json');
  expect(findings, failed.stderr).toMatchObject([
    { kind: 'address-invalid', layer: 'library', culprits: [1] },
  ]);
  const { summary, evidence } = findings[0]!;
  expect(summary).toMatch(
    /^Rank 1 on n2 had no valid address for rank 0 on n1 when connecting: ucp_ep_create/,
  );
  const [, thread, rival] = /It failed in thread (\d+), after threads? (\d+)/.exec(summary) ?? [];
  expect(rival).not.toBe(thread);
  expect(evidence.map(({ text }) => text).join('\n')).toMatch(
    new RegExp(`thread ${rival} PMIx_Get.*thread ${thread} ucp_ep_create \\(UCS_ERR_INVALID_PARAM\\)`),
  );
  example('address-invalid', /after threads? .*? had/).expectNotice(failed.stderr);
  await expectCure(cluster, findings[0]!, job, stacks.ucx);
});

test('an address that two hosts have leads a connection to the wrong rank', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  // Like Docker's bridge while no container runs, it is up and has no carrier.
  const addBridge =
    'ip link add docker0 type veth && ip addr add 172.17.0.1/16 dev docker0 && ip link set docker0 up';
  for (const node of ['n1', 'n2']) cluster.asRoot(node, 'sh', '-c', addBridge);
  const env = { OMPI_MCA_btl_tcp_if_include: undefined, OMPI_MCA_oob_tcp_if_include: 'eth0' };
  const job = ['-np', '2', '-host', 'n1,n2', cluster.compile(openMpi, 'ok_growing_ring.c')];
  const stuck = watch(cluster, 'report.json', '2s', job, env);
  const finding = await until('the conflict, as the one finding that is open', () => {
    if (!existsSync(join(cluster.home, 'report.json'))) return undefined;
    const [first, second] = reportIn(cluster, 'report.json').findings.filter(isOpen);
    return first?.kind === 'handshake-conflict' && !second ? first : undefined;
  });
  for (const launcher of cluster.processes(/^\S*mpirun/)) process.kill(launcher, 'SIGTERM');
  await stuck.exited;

  expect(finding).toMatchObject({
    layer: 'network',
    culprits: [0, 1],
    summary: expect.stringMatching(
      /^Rank (0 on n1|1 on n2) connected to 172\.17\.0\.1:\d+ for rank (?!\1)\d on n\d, but (reached itself|was refused by its own host): 172\.17\.0\.1 is on docker0 of n\[1-2\]\.$/,
    ),
    nextStep: expect.stringContaining(
      'Keep MPI off docker0: give mpirun `--mca btl_tcp_if_exclude lo,docker0`',
    ),
  });
  example('handshake-conflict', /[01] on n[12]/g, /reached itself|was refused by its own host/).expectNotice(
    stuck.stderr,
  );
  await expectCure(cluster, finding, job, env);
});
