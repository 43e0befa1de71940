import { expect, test, vi } from 'vitest';
import { startHub } from '../testing/served-hub.ts';

const fileOf = (name: string) => ({
  text: `# Kept.\nname: ${name} # too\nschedule: 0 2 29 2 *\nbenchmark: latency\nnarrow: false\n`,
});

/** It has no agent, so its one run has failed. */
async function startWithRun() {
  const served = await startHub();
  const { sweeps } = served.client();
  const { dueAt } = await sweeps.add.mutate(fileOf('old'));
  const { id: run } = await sweeps.start.mutate({ name: 'old' });
  await vi.waitFor(
    async () => expect((await sweeps.run.query({ name: 'old' })).status).toBe('finished'),
    20_000,
  );
  return { served, sweeps, dueAt, run };
}

test.for(['add', 'rename'])(
  'renaming by %s leaves one sweep, with its history and its schedule',
  async (route) => {
    const { served, sweeps, dueAt, run } = await startWithRun();
    if (route === 'add') await sweeps.add.mutate({ ...fileOf('new'), replaces: 'old' });
    else await sweeps.rename.mutate({ name: 'old', to: 'new' });
    await served.stop();

    const again = (await startHub(served.folder)).client().sweeps;
    expect(await again.list.query()).toMatchObject([
      { name: 'new', dueAt, latest: { id: run, sweep: 'new' } },
    ]);
    expect(await again.file.query({ name: 'new' })).toBe(fileOf('new').text);
    await expect(again.start.mutate({ name: 'old' })).rejects.toThrow('it has been renamed to new');
  },
);

test('a link under the old name leads to its run, also once the name is used again', async () => {
  const { sweeps, run } = await startWithRun();
  await sweeps.rename.mutate({ name: 'old', to: 'new' });
  expect(await sweeps.result.query({ name: 'old' })).toMatchObject({ id: run, sweep: 'new' });
  await sweeps.add.mutate(fileOf('old'));
  expect(await sweeps.result.query({ name: 'old', run })).toMatchObject({ id: run, sweep: 'new' });
  await expect(sweeps.result.query({ name: 'old' })).rejects.toThrow('has not run yet');
});

test('a name that is taken is refused, and both sweeps stay', async () => {
  const { sweeps } = await startWithRun();
  await sweeps.add.mutate({ text: '{ "name": "other", "benchmark": "bandwidth" }' });
  const before = await sweeps.list.query();
  const taken = 'there is a sweep other already';
  await expect(sweeps.add.mutate({ ...fileOf('other'), replaces: 'old' })).rejects.toThrow(taken);
  await expect(sweeps.rename.mutate({ name: 'old', to: 'other' })).rejects.toThrow(taken);
  expect(await sweeps.list.query()).toEqual(before);

  await sweeps.rename.mutate({ name: 'other', to: '7' });
  expect(await sweeps.file.query({ name: '7' })).toBe('{ "name": "7", "benchmark": "bandwidth" }');
});

test('a table that was imported under the old name is not stored again under the new', async () => {
  const { sweeps } = (await startHub()).client();
  const series = { table: 'latency', unit: 'us' as const, rows: [{ sizeBytes: 8, value: 1, values: [1] }] };
  const table = { digest: 'one', at: 1, tool: 'OSU', series, isLast: true };
  const { id } = await sweeps.import.mutate({ name: 'old', ...table });
  await sweeps.rename.mutate({ name: 'old', to: 'new' });
  expect(await sweeps.import.mutate({ name: 'new', ...table })).toMatchObject({ id, sweep: 'new' });
});
