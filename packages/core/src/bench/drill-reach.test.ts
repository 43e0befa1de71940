import { expect, test } from 'vitest';
import { drillNames } from './benchmarks.ts';
import { drillObstacle, missedDrillSentence } from './drill-reach.ts';
import { drillRequest } from './drills.ts';
import { completeSpec } from './spec.ts';

const specOf = (request: object) => completeSpec({ benchmark: 'alltoall', np: 4, ...request });

test.for(drillNames)('%s can strike in its own benchmark', (name) => {
  expect(drillObstacle(completeSpec(drillRequest(name)))).toBeUndefined();
});

test.for([
  [{ drill: 'unreachable-peer', transport: 'tcp', np: 2 }, 'at least 3 ranks'],
  [{ drill: 'unreachable-peer' }, 'TCP sockets of rank 2, which uses shm'],
  [{ drill: 'unreachable-peer', transport: 'shm+ofi', hosts: ['a', 'b'] }, 'uses shm and ofi'],
  [{ drill: 'unregistered-progress', transport: 'ofi' }, 'it spares ofi'],
  [{ drill: 'unregistered-progress', transport: 'shm+ofi', hosts: ['a', 'b'], np: 2 }, 'it spares ofi'],
  [{ drill: 'stuck-teardown', np: 3 }, 'at least 4 ranks'],
  [{ drill: 'address-race', preconnect: true }, 'connects up front'],
  [{ drill: 'duplicate-handshake', np: 2 }, 'at least 3 ranks'],
  [{ drill: 'duplicate-handshake', transport: 'ofi' }, 'choose the transport tcp'],
  [{ drill: 'duplicate-handshake', hosts: ['a', 'b'] }, 'choose the transport tcp'],
  [{ drill: 'size-boundary', sizes: [1, 8192] }, 'above 8,192 bytes, and no size is that large'],
  [{ drill: 'size-boundary', sizes: [9000], drillAbove: 9000 }, 'above 9,000 bytes'],
  [{ drill: 'size-boundary', benchmark: 'barrier' }, 'barrier sends none'],
  [{ drill: 'size-boundary', hosts: ['a', 'b'], np: 2 }, 'rank 0 is alone on its host'],
  [{ drill: 'rank-slow', sleepMs: 5, np: 2 }, 'at least 3 ranks'],
  [{ drill: 'link-slow' }, 'TCP sockets of rank 1'],
  [{ drill: 'cpu-shared', computeMs: 5, hosts: ['a', 'b'], np: 2 }, 'on different hosts'],
  [{ drill: 'cpu-shared', sleepMs: 5 }, '--compute'],
] as const)('%j cannot strike, and is still a spec that a sweep can run', ([request, cause]) => {
  expect(drillObstacle(specOf(request))).toContain(cause);
});

test.for([
  { drill: 'unreachable-peer', hosts: ['a', 'b', 'c'], np: 3 },
  { drill: 'size-boundary', sizes: [8193] },
  { drill: 'size-boundary', transport: 'tcp', hosts: ['a', 'b'], np: 2 },
  { drill: 'duplicate-handshake', transport: 'tcp', hosts: ['a', 'b'] },
  { drill: 'cpu-shared', computeMs: 5, hosts: ['a', 'b'] },
])('%j may strike', (request) => {
  expect(drillObstacle(specOf(request))).toBeUndefined();
});

test('the nodes that Slurm has yet to name count as hosts', () => {
  expect(drillObstacle(specOf({ drill: 'link-slow' }), 2)).toBeUndefined();
});

test('a drill on MPI is refused', () => {
  expect(() => specOf({ drill: 'link-slow', engine: 'mpi' })).toThrow('a drill is a setting of the core');
});

test.for([
  [{}, undefined],
  [
    { drill: 'stuck-teardown', timeoutMs: 2000 },
    'The stuck-teardown drill did not strike for long enough to give a finding: it ends at the timeout, which must be longer than the stall limit.',
  ],
  [
    { drill: 'stuck-teardown', np: 2 },
    'The stuck-teardown drill did not strike: its fault is in rank 3, so it needs at least 4 ranks.',
  ],
  [{ drill: 'unreachable-peer', transport: 'tcp' }, 'The unreachable-peer drill did not strike.'],
  [
    { drill: 'job-slowed', sleepMs: 5 },
    'The job-slowed drill, which starts after 72 s, did not strike hard enough or for long enough to give an advisory.',
  ],
] as const)('after a clean run of %j, the verdict adds %s', ([request, sentence]) => {
  expect(missedDrillSentence(specOf(request))).toBe(sentence);
});
