import { expect, test } from 'vitest';
import { parseHostlist } from '../../formats/hostlist.ts';
import { parseSizes } from '../../formats/sizes.ts';
import { seededRandom } from '../../testing/histories.ts';
import type { Outcome } from '../outcome.ts';
import { parseSweep } from '../sweep-file.ts';
import { cellsOf, type Values } from '../sweep.ts';
import { narrow } from './narrow.ts';
import { Trials } from './trials.ts';

const CONTEXT = {
  hardware: '',
  hosts: 'n1',
  library: 'MPICH',
  kernel: '',
  drivers: '',
  firmware: '',
  settings: '',
};

/** Narrows the first cell of a made-up benchmark, which hangs at the first size of which `hangs` says so. */
function narrowWith(fields: string, hangs: (values: Values, size: number) => boolean, budget = 500) {
  const sweep = parseSweep(`name: a\nbenchmark: alltoall\n${fields}`);
  function attempt(values: Values): Outcome {
    const sizes = parseSizes(values['sizes']);
    const stuckAt = sizes.findIndex((size) => hangs(values, size));
    const rows = sizes
      .slice(0, stuckAt < 0 ? undefined : stuckAt)
      .map((sizeBytes) => ({ sizeBytes, value: 1 }));
    return {
      trial: {
        run: 'r',
        outcome: stuckAt < 0 ? 'passed' : 'hung',
        sentence: '',
        kind: null,
        layer: null,
        durationMs: 1,
      },
      tables: [{ benchmark: 'alltoall', unit: 'us', rows }],
      context: CONTEXT,
    };
  }
  const values = { ...sweep.fixed, ...cellsOf(sweep)[0] };
  const seen = [attempt(values)];
  while (seen.at(-1)!.trial.outcome === 'passed') seen.push(attempt(values));
  let left = budget;
  return narrow(
    new Trials(sweep, values, { trials: seen.map(({ trial }) => trial), failure: seen.at(-1)! }, (_, each) =>
      Promise.resolve(left-- > 0 ? attempt(each) : undefined),
    ),
  );
}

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
  const found = await narrowWith('sizes: 1K,2K', (_, size) => size > 1501, 8);
  expect(found).toMatchObject({ isOutOfBudget: true, trials: 8 });
  expect(found.size!.passes).toBeLessThanOrEqual(1501);
  expect(found.command).toContain(`--sizes ${found.size!.fails}`);
});
