import { limits } from '@rankwatch/core';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { finding, RUN, warning, STEP } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE, subscribe, type Subscription } from '../testing/sockets.ts';

const viewSchema = z.object({ warnings: z.array(z.unknown()) });
const warningCounts = ({ views }: Subscription) =>
  views.map((view) => viewSchema.parse(view).warnings.length);

test('a subscriber that stops reading holds nobody up, and then gets the latest state with no backlog', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  const follow = () => subscribe(served.url, served.token(), 'runs.follow', { id: RUN });
  await agent.open();
  const [slow, fast] = [await follow(), await follow()];
  await expect.poll(() => warningCounts(slow), PATIENCE).toEqual([0]);
  slow.socket.pause();

  // 6 MiB a view, so that the kernel's buffers cannot hide the backlog.
  const evidence = Array.from({ length: 64 }, () => ({ text: 'x'.repeat(limits.textLength), ranks: [] }));
  const findings = Array.from({ length: 24 }, (_, index) => finding({ id: index + 1, evidence }));
  await agent.report([STEP, ...findings]);
  for (let count = 1; count <= 8; count++) {
    await agent.report([warning(`number ${count}`)]);
    await expect.poll(() => warningCounts(fast).at(-1), PATIENCE).toBe(count);
  }
  slow.socket.resume();

  await expect.poll(() => warningCounts(slow).at(-1), PATIENCE).toBe(8);
  expect(warningCounts(slow).filter((count) => count > 4)).toEqual([8]);
}, 60_000);
