import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { entryOf, storeIn } from '../testing/stores.ts';
import type { Retention } from './retention.ts';
import type { RunEntry } from './run-store.ts';

const MIB = 2 ** 20;

const folderBytes = (folder: string): number =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

afterEach(() => void vi.useRealTimers());

/** The ids that are left once those have been written, a second apart. */
async function kept(
  retention: Retention,
  entries: RunEntry[],
  folder = temporaryFolder(),
): Promise<string[]> {
  const { runs } = await storeIn(folder, retention);
  for (const entry of entries) {
    vi.setSystemTime(Date.now() + 1000);
    await runs.write([entry]);
    await runs.prune();
  }
  return (await runs.list({ owner: null, limit: 100 })).map(({ id }) => id).toSorted();
}

test('a long run is kept as it ends, whenever it and the others say that they started', async () => {
  const later = ['later1', 'later2'].map((id) => entryOf(id, { startedAt: 4e12 }));
  const entries = [entryOf('daylong', { status: 'running' }), ...later, entryOf('daylong')];

  expect(await kept({ runs: 2 }, entries)).toEqual(['daylong', 'later2']);
});

test('past the limit on runs, the owner with the most loses theirs', async () => {
  const flood = [1, 2, 3, 4, 5].map((number) => entryOf(`bobrun${number}`, { owner: 'bob' }));

  expect(await kept({ runs: 3 }, [entryOf('adarun1'), ...flood])).toEqual(['adarun1', 'bobrun4', 'bobrun5']);
});

test('past the limit on bytes, the owner with the most bytes loses theirs, and live runs push out nobody else', async () => {
  const chunk = Buffer.alloc(5 * MIB);
  const small = ['adarun1', 'adarun2', 'adarun3'];
  const large = (['finished', 'running', 'running'] as const).map((status, index) =>
    entryOf(`bobrun${index}`, { owner: 'bob', status }, { chunk }),
  );

  expect(await kept({ bytes: 16 * MIB }, [...small.map((id) => entryOf(id)), ...large])).toEqual([
    ...small,
    'bobrun1',
    'bobrun2',
  ]);
});

test('a running run is kept however old, and a lost one is not', async () => {
  const entries = [
    entryOf('run001', { status: 'running' }),
    entryOf('run002', { status: 'lost' }),
    entryOf('run003'),
  ];

  expect(await kept({ runs: 1 }, entries)).toEqual(['run001', 'run003']);
});

test('a limit holds until another is given', async () => {
  const folder = temporaryFolder();
  await (await storeIn(folder, { runs: 1 })).close();

  expect(await kept({}, [entryOf('run001'), entryOf('run002')], folder)).toEqual(['run002']);
});

test('the whole data folder stays within the limit on bytes, and uses most of it', async () => {
  const [folder, bytes] = [temporaryFolder(), 16 * MIB];
  const { runs } = await storeIn(folder, { bytes });
  for (let index = 0; index < 150; index++) {
    await runs.write([entryOf(`run00${index}`, {}, { chunk: randomBytes(200_000) })]);
    await runs.prune();
    expect(folderBytes(folder)).toBeLessThan(bytes);
  }

  expect((await runs.list({ owner: null, limit: 1000 })).length).toBeGreaterThan(bytes / 2 / 200_000);
});

test('the limit on bytes holds for runs whose rows and terms are far larger than their logs', async () => {
  const [folder, bytes] = [temporaryFolder(), 12 * MIB];
  const { runs } = await storeIn(folder, { bytes });
  const command = ['x'.repeat(900)];
  for (let batch = 0; batch < 60; batch++) {
    const ids = Array.from({ length: 100 }, (_, index) => `run${batch}x${index}x`);
    await runs.write(ids.map((id) => entryOf(id, { command, startedAt: batch })));
    await runs.tidy();
  }

  expect(folderBytes(folder)).toBeLessThan(bytes);
  expect(await runs.listing('run59x99x')).toBeDefined();
});

test('a limit that is lowered is reached a part at a time', async () => {
  const { runs } = await storeIn(temporaryFolder(), { runs: 3 });
  const count = async () => (await runs.list({ owner: null, limit: 1000 })).length;
  await runs.write(Array.from({ length: 600 }, (_, index) => entryOf(`run00${index}`)));

  await runs.prune();
  expect(await count()).toBeGreaterThan(3);
  await runs.tidy();
  expect(await count()).toBe(3);
});
