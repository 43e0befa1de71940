import { expect, test } from 'vitest';
import { crossCheckSizes, crossCheckVerdict, type EngineTrial } from './cross-check.ts';

const mpi: EngineTrial = {
  outcome: 'failed',
  hosts: ['n1', 'n2'],
  carrier: { transport: 'tcp', device: 'eth0' },
  passedSizes: [1100],
  failedSizes: [1127, 1160],
  hasLoss: false,
  hasRetransmits: false,
  hasBrokenConnection: false,
};
const core: EngineTrial = {
  ...mpi,
  outcome: 'passed',
  hosts: ['n2', 'n1'],
  passedSizes: crossCheckSizes(mpi.failedSizes),
  failedSizes: [],
};

test('the core tries every size that failed, and some beyond', () => {
  expect(crossCheckSizes([1160, 1127])).toEqual([1127, 1160, 1416, 2832, 65_536]);
  expect(crossCheckSizes([100_000])).toEqual([100_000, 100_256, 200_512]);
});

test('the library is blamed when the core passes them all', () => {
  expect(crossCheckVerdict(mpi, core)).toEqual({
    layer: 'library',
    text: 'The core passes at 1,127 to 65,536 bytes over tcp on eth0, which points at the library.',
  });
});

test('the network is blamed when the core fails only beyond them', () => {
  expect(crossCheckVerdict(mpi, { ...core, outcome: 'failed', failedSizes: [1416] })).toEqual({
    layer: 'network',
    text: 'The core fails at 1,416 bytes over tcp on eth0, with no MPI, which points at the network.',
  });
});

const unproven: [Partial<EngineTrial> | null, string][] = [
  [null, 'was not tried'],
  [{ outcome: 'unfinished' }, 'did not run to its end'],
  [{ outcome: 'crashed' }, 'died or stood still'],
  [{ hosts: ['n1', 'n3'] }, 'ran on n[1,3], and MPI on n[1-2]'],
  [{ carrier: { transport: 'verbs', device: null } }, 'over verbs, and MPI ran over tcp on eth0'],
  [{ carrier: { transport: 'tcp', device: 'eth1' } }, 'over tcp on eth1, and MPI ran over tcp on eth0'],
  [{ carrier: { transport: 'tcp', device: 'eth1' }, outcome: 'failed' }, 'fails over tcp on eth1, and MPI'],
  [{ carrier: null }, 'which transport it used is not known'],
  [{ passedSizes: [1127, 65_536] }, 'did not try 1,160 bytes'],
  [{ passedSizes: [1127, 1160, 1161] }, 'did not try 1,416 bytes or more'],
];

test.for(unproven)('a core trial with %j proves nothing', ([change, why]) => {
  expect(crossCheckVerdict(mpi, change && { ...core, ...change })).toEqual({
    layer: null,
    text: expect.stringContaining(why),
  });
});

test('between hosts, nothing is proven while MPI’s transport is not known', () => {
  expect(crossCheckVerdict({ ...mpi, carrier: null }, core).layer).toBeNull();
  const here = { hosts: ['n1'], carrier: null };
  expect(crossCheckVerdict({ ...mpi, ...here }, { ...core, ...here }).layer).toBe('library');
});

test('the library is never blamed beside retransmits, whatever the core did', () => {
  for (const [change] of [[{}], ...unproven] as const)
    expect(crossCheckVerdict({ ...mpi, hasLoss: true }, change && { ...core, ...change }).layer).toBe(
      'network',
    );
  expect(crossCheckVerdict({ ...mpi, hasRetransmits: true }, core)).toEqual({
    layer: null,
    text: expect.stringContaining('retransmitted, so the network is not cleared'),
  });
});

test.for(['passed', 'unfinished'] as const)('nothing is blamed for a trial on MPI that is %s', (outcome) => {
  for (const onCore of ['passed', 'failed'] as const)
    expect(crossCheckVerdict({ ...mpi, outcome }, { ...core, outcome: onCore }).layer).toBeNull();
});

test('the library is not blamed for a rank that died, since anything may have killed it', () => {
  expect(crossCheckVerdict({ ...mpi, outcome: 'crashed' }, core)).toEqual({
    layer: null,
    text: expect.stringContaining('a rank on MPI died or stood still'),
  });
});

test('where MPI did not run to its end, a core that loses packets on its hosts blames the network', () => {
  const unfinished: EngineTrial = { ...mpi, outcome: 'unfinished' };
  const lossy: EngineTrial = { ...core, outcome: 'failed', hasLoss: true };
  expect(crossCheckVerdict(unfinished, lossy).layer).toBe('network');
  expect(crossCheckVerdict(unfinished, { ...lossy, hosts: ['n1', 'n3'] }).layer).toBeNull();
});

test('the library is not blamed beside a connection that was reset', () => {
  expect(crossCheckVerdict({ ...mpi, hasBrokenConnection: true }, core)).toEqual({
    layer: null,
    text: expect.stringContaining('was reset or closed, so the network is not cleared'),
  });
});
