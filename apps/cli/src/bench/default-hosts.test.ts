import { benchmarkNames, completeLaunch, completeSpec, requestOnMpi } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { hostsInAllocation } from './default-hosts.ts';

const three = { nodes: ['n1', 'n2', 'n3'], isOneOfMany: false };

test.for([
  [{ benchmark: 'latency' }, ['n1', 'n2']],
  [{ benchmark: 'allreduce' }, three.nodes],
  [{ benchmark: 'allreduce', np: 2 }, ['n1', 'n2']],
  [{ benchmark: 'allreduce', np: 12 }, three.nodes],
  [{ benchmark: 'latency', transport: 'shm' }, undefined],
] as const)('%j takes as many nodes as it has ranks for', ([request, hosts]) => {
  expect(hostsInAllocation(request, three)).toEqual(hosts);
});

test.for(benchmarkNames)('%s can run on the nodes that it is given', (benchmark) => {
  const hosts = hostsInAllocation({ benchmark }, three);
  expect(completeSpec({ benchmark, engine: 'mpi', hosts }).hosts.length).toBeGreaterThan(1);
});

test("it stays here with no allocation, in one of one node, and as one of srun's tasks", () => {
  for (const allocation of [undefined, { ...three, nodes: ['n1'] }, { ...three, isOneOfMany: true }])
    expect(hostsInAllocation({ benchmark: 'latency' }, allocation)).toBeUndefined();
});

test('a comparison asks Slurm for two nodes', () => {
  const benchmark = requestOnMpi({ benchmark: 'latency' });
  expect(completeLaunch({ benchmark, comparesEngines: true, slurm: {} }).slurm?.nodes).toBe(2);
});
