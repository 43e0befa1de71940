/** Real links that `tc tbf` holds to 20 Mbit/s, under `watch`. */
import type { Report } from '@rankwatch/core';
import { expect } from 'vitest';
import { nodes, type Cluster } from '../support/cluster.ts';
import { example } from '../support/manual.ts';
import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const reportIn = (cluster: Cluster) => JSON.parse(cluster.read('report.json')) as Report;

function watchExchange(cluster: Cluster, seconds: number) {
  const program = cluster.compile(openMpi, 'applications/exchange.c');
  const job = [openMpi.mpirun, '-np', '3', '-host', nodes.join(), program, `${seconds}`, '1024'];
  const options = ['--hosts', 'n[1-3]', '--no-stacks', '--report', 'report.json'];
  return cluster.rankwatch('head', ['watch', ...options, '--', ...job]);
}

test('a host whose link is slow is named, and its job ends as it would', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  cluster.limitRate('n2');
  const watch = watchExchange(cluster, 300);
  await watch.prints(/advisory \d+: link-slow/);
  cluster.write('stop', '');
  expect(await watch.exited).toBe(0);

  const { advisories, findings } = reportIn(cluster);
  expect(findings).toEqual([]);
  expect(advisories.filter(({ kind }) => kind === 'link-slow')).toMatchObject([
    {
      status: 'open',
      culprits: [1],
      hosts: ['n2'],
      summary: expect.stringMatching(
        /^Transfers (to and )?from n2 have a backlog \d+% of the time and move at [12]\d Mb\/s, so the 3 ranks wait \d+% of the time\.$/,
      ),
      nextStep: expect.stringContaining("rankwatch bench pairs --hosts 'n[1-3]'"),
    },
  ]);
  example('link-slow', /(to and )?from(?= n2)/).expectNotice(watch.stderr);
});

test('a job that fills all of its links alike has a backlog, and no slow link', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  for (const node of nodes) cluster.limitRate(node);
  expect(await watchExchange(cluster, 16).exited).toBe(0);

  const { advisories, time } = reportIn(cluster);
  expect(time[0]?.backlog).toBeGreaterThan(0.4);
  expect(advisories.filter(({ kind }) => kind === 'link-slow')).toEqual([]);
});
