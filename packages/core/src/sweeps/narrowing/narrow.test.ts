import { expect, test } from 'vitest';
import { parseHostlist } from '../../formats/hostlist.ts';
import { parseSizes } from '../../formats/sizes.ts';
import { seededRandom } from '../../testing/histories.ts';
import type { Narrowing } from '../results.ts';
import { parseSweep } from '../sweep-file.ts';
import { cellsOf, type Values } from '../sweep.ts';
import { narrow } from './narrow.ts';
import { Trials, type StopReason, type TrialResult } from './trials.ts';

const CONTEXT = {
  hardware: '',
  hosts: 'n1',
  library: 'MPICH',
  kernel: '',
  drivers: '',
  firmware: '',
  settings: '',
};

interface Options {
  budget?: number;
  stop?: StopReason;
  /** Changes what a trial comes to. */
  amend?: (result: TrialResult, values: Values) => TrialResult;
}

/** Narrows the first cell of a made-up benchmark, which hangs at the first size of which `hangs` says so. */
function narrowWith(
  fields: string,
  hangs: (values: Values, size: number) => boolean,
  { budget = 500, stop = 'budget', amend = (result) => result }: Options = {},
) {
  const sweep = parseSweep(`name: a\nbenchmark: alltoall\n${fields}`);
  function attempt(values: Values): TrialResult {
    const sizes = parseSizes(values['sizes']);
    const stuckAt = sizes.findIndex((size) => hangs(values, size));
    const passedSizes = sizes.slice(0, stuckAt < 0 ? undefined : stuckAt);
    const outcome = stuckAt < 0 ? 'passed' : 'hung';
    const run = `${outcome} on ${values['engine'] ?? 'core'} at ${values['sizes']}`;
    const result: TrialResult = {
      trial: { run, outcome, sentence: '', kind: null, layer: null, durationMs: 1 },
      tables: [
        {
          benchmark: 'alltoall',
          unit: 'us',
          rows: passedSizes.map((sizeBytes) => ({ sizeBytes, value: 1 })),
        },
      ],
      context: CONTEXT,
      isUnstarted: false,
      engine: {
        outcome: stuckAt < 0 ? 'passed' : 'failed',
        hosts: parseHostlist(values['hosts'] ?? 'n1'),
        carrier: { transport: 'tcp', device: values['engine'] ? 'ib0' : (values['device'] ?? 'eth0') },
        passedSizes,
        failedSizes: stuckAt < 0 ? [] : sizes.slice(stuckAt, stuckAt + 1),
        hasLoss: false,
        hasRetransmits: false,
        hasBrokenConnection: false,
      },
    };
    return amend(result, values);
  }
  const values = { ...sweep.fixed, ...cellsOf(sweep)[0] };
  const seen = [attempt(values)];
  while (seen.at(-1)!.trial.outcome === 'passed') seen.push(attempt(values));
  let left = budget;
  return narrow(
    new Trials(sweep, values, { results: seen, failure: seen.at(-1)! }, (_, each) =>
      Promise.resolve(left-- > 0 ? attempt(each) : stop),
    ),
  );
}

const stepOf = ({ steps }: Narrowing, about: string) => steps.find((step) => step.about === about);
const isMpi = ({ engine }: Values): boolean => engine === 'mpi';

/** Its ranks did not start. */
const unstarted = (result: TrialResult): TrialResult => ({
  ...result,
  trial: { ...result.trial, outcome: 'failed', sentence: 'It cannot start.' },
  tables: [],
  context: { ...CONTEXT, library: '' },
  engine: { ...result.engine!, outcome: 'unfinished', passedSizes: [], failedSizes: [] },
  isUnstarted: true,
});

test('finds the size, the number of ranks and the installation together', async () => {
  const found = await narrowWith(
    'engine: mpi\nnp: 16\nsizes: 1:64K\nmatrix: { mpi: [/opt/new, /opt/old] }',
    ({ np, mpi }, size) => size > 8192 && Number(np) >= 5 && mpi === '/opt/new',
  );
  expect(found).toMatchObject({
    size: { passes: 8192, fails: 8193 },
    ranks: 5,
    cures: ['mpi=/opt/old'],
    layer: 'library',
  });
});

test.for([['n1'], ['n2'], ['n6'], ['n3', 'n8']])(
  'finds the bad host %s, and blames the network',
  async (bad) => {
    const found = await narrowWith('engine: mpi\nhosts: n[1-8]\nsizes: 1', ({ hosts }) =>
      parseHostlist(hosts).some((host) => bad.includes(host)),
    );
    expect(found).toMatchObject({ hosts: bad, layer: 'network' });
  },
);

test('repeats trials of a fault that shows half the time', async () => {
  const random = seededRandom(5);
  let exact = 0;
  for (let round = 0; round < 100; round++) {
    const { size } = await narrowWith('sizes: 1K,2K', (_, bytes) => bytes > 1501 && random() < 0.5);
    if (size?.fails === 1502) exact++;
  }
  expect(exact).toBeGreaterThanOrEqual(95);
});

test('says how far it got when the budget ends', async () => {
  const found = await narrowWith('sizes: 1K,2K', (_, size) => size > 1501, { budget: 8 });
  expect(found).toMatchObject({ isOutOfBudget: true, trials: 8 });
  expect(found.size!.passes).toBeLessThanOrEqual(1501);
  expect(found.command).toContain(`--sizes ${found.size!.fails}`);
});

test('a cancelled narrowing does not blame the budget', async () => {
  const found = await narrowWith('sizes: 1K,2K', (_, size) => size > 1501, { budget: 8, stop: 'cancelled' });
  expect(found).toMatchObject({ isOutOfBudget: false, isCancelled: true });
});

test('a fault is said to show only at times only if it was seen to pass', async () => {
  const always = await narrowWith('sizes: 1', () => true);
  expect(stepOf(always, 'recurrence')?.text).toBe('It fails every time: in 5 of 5 trials.');
  let count = 0;
  const atTimes = await narrowWith('sizes: 1', () => count++ % 2 === 0);
  expect(stepOf(atTimes, 'recurrence')?.text).toMatch(/^It fails only at times: in 5 of 9 trials\./);
  count = 0;
  const once = await narrowWith('sizes: 1', () => count++ === 0);
  expect(once).toMatchObject({
    recurrence: { failures: 1, trials: 13 },
    steps: [{ text: 'It did not happen again in 12 trials, which is too rare to narrow down.' }],
  });
});

test('a pass just before the budget ends still counts', async () => {
  let count = 0;
  const found = await narrowWith('sizes: 1', () => count++ < 2, { budget: 2 });
  expect(stepOf(found, 'recurrence')?.text).toMatch(/^It fails only at times: in 2 of 3 trials\./);
});

test('the size step names the trials on both sides of the boundary', async () => {
  expect(stepOf(await narrowWith('sizes: 1K,2K', (_, size) => size > 1501), 'size')).toMatchObject({
    failingRun: 'hung on core at 1502',
    passingRun: 'passed on core at 1501',
  });
});

test('the network is blamed where the core’s smaller header passes at MPI’s boundary', async () => {
  const found = await narrowWith(
    'engine: mpi\nhosts: n1,n2\nsizes: 1100,1160',
    (values, size) => size + (isMpi(values) ? 74 : 20) > 1200,
  );
  expect(found).toMatchObject({ size: { fails: 1127 }, layer: 'network' });
});

test('the core tries every size that failed, on the device that MPI used', async () => {
  const found = await narrowWith(
    'engine: mpi\nhosts: n1,n2\nsizes: 100,104',
    (values, size) => isMpi(values) && size > 100,
  );
  expect(found.layer).toBe('library');
  expect(stepOf(found, 'cross-check')).toMatchObject({
    text: 'The core passes at 101 to 65,536 bytes over tcp on ib0, which points at the library.',
    passingRun: 'passed on core at 101,102,104,360,720,65536',
  });
});

test('a loss in an earlier failing trial still counts', async () => {
  const found = await narrowWith(
    'engine: mpi\nhosts: n1,n2\nsizes: 100,104',
    (values, size) => isMpi(values) && size > 100,
    {
      amend: (result, { sizes }) => ({ ...result, engine: { ...result.engine!, hasLoss: sizes === '104' } }),
    },
  );
  expect(found.layer).toBe('network');
});

test('a core that cannot start proves nothing', async () => {
  const found = await narrowWith('engine: mpi\nhosts: n1,n2\nsizes: 1', isMpi, {
    amend: (result, values) => (isMpi(values) ? result : unstarted(result)),
  });
  expect(found.layer).toBeNull();
  expect(stepOf(found, 'cross-check')?.text).toBe(
    'The core did not run to its end, so it proves nothing. It cannot start.',
  );
});

const NOT_STARTED = 'Not all of its ranks started, so no size, host or number of ranks was tested.';
const UNPROVEN = 'The trial on MPI did not run to its end, which proves nothing.';
const lossy = (result: TrialResult): TrialResult => ({
  ...result,
  engine: { ...result.engine!, hasLoss: result.trial.outcome === 'hung' },
});

test.for([
  {
    core: 'loses packets larger than the cell’s',
    losesAbove: 1200,
    onCore: lossy,
    layer: 'network',
    text: 'MPI did not run to its end. The core’s packets went unanswered, with no MPI, which points at the network.',
  },
  { core: 'passes', onCore: lossy, layer: null, text: `${UNPROVEN} The core passes on the same hosts.` },
  { core: 'cannot start', onCore: unstarted, layer: null, text: `${UNPROVEN} On the core: It cannot start.` },
])('where MPI cannot start and the core $core, only the core is run', async (row) => {
  let launches = 0;
  const found = await narrowWith(
    'engine: mpi\nhosts: n[1-4]\nnp: 8\nsizes: 8,16',
    (_, size) => size > (row.losesAbove ?? Infinity),
    { amend: (result, values) => (isMpi(values) && ++launches ? unstarted(result) : row.onCore(result)) },
  );
  expect(found).toMatchObject({ recurrence: null, size: null, hosts: [], ranks: null, layer: row.layer });
  expect(found.steps.map(({ text }) => text)).toEqual([NOT_STARTED, row.text]);
  expect(found.command).toContain('--sizes 8,16');
  expect(launches).toBe(1);
});

test('nothing is tried for a cell on the core that cannot start', async () => {
  expect(await narrowWith('hosts: n[1-4]\nsizes: 8,16', () => false, { amend: unstarted })).toMatchObject({
    steps: [{ text: NOT_STARTED }],
    trials: 0,
  });
});

test('a smaller size that times out before its ranks start does not fail', async () => {
  const found = await narrowWith('sizes: 8', () => true, {
    amend: (result, { sizes }) => (sizes === '1' ? { ...unstarted(result), trial: result.trial } : result),
  });
  expect(stepOf(found, 'size')?.text).toBe('It fails at 8 bytes, and no smaller size could be run.');
});

test('a number of ranks on which it cannot start is not one on which it hangs', async () => {
  const found = await narrowWith('np: 8\nsizes: 1', () => true, {
    amend: (result, { np }) => (Number(np) < 4 ? unstarted(result) : result),
  });
  expect(stepOf(found, 'ranks')?.text).toBe('It fails on 4 ranks, and could not be run on 3.');
});

test('a fault between two hosts is blamed on neither', async () => {
  const found = await narrowWith('hosts: n[1-4]\nsizes: 1', ({ hosts }) =>
    ['n1', 'n4'].every((host) => parseHostlist(hosts).includes(host)),
  );
  expect(found.hosts).toEqual([]);
  expect(stepOf(found, 'hosts')?.text).toBe('n4 fails with n1, but passes with n2.');
  expect(found.command).toContain('--hosts n1,n4');
});
