import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { withLock } from './lock.js';

test('a second holder says that it waits, and runs once the first has failed', async () => {
  const folder = randomUUID();
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const work = vi.fn<() => void>();
  let second: Promise<void> | undefined;

  const first = withLock(folder, async () => {
    second = withLock(folder, work);
    await vi.waitFor(() => expect(stderr).toHaveBeenCalledWith(expect.stringContaining('Waiting')));
    expect(work).not.toHaveBeenCalled();
    throw new Error('the first build failed');
  });

  await expect(first).rejects.toThrow('the first build failed');
  await second;
  expect(work).toHaveBeenCalledOnce();
  stderr.mockRestore();
});
