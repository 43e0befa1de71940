/** scripts/bench web. The ranks and agents are simulated; the hub and the browser are real. It prints figures, and judges none. */
import { setTimeout as pause } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { expect, test } from '../browser/fixtures.ts';
import { verdict } from '../browser/run-page.ts';
import { SimulatedJob } from '../support/simulated-job.ts';
import { openCold, stepBack, tourViews, VIEWS } from './web/measures.ts';

const SIZE = { hosts: 256, ranksPerHost: 64 };
const OPENINGS = 9;
const MINUTES = Number(process.env['RANKWATCH_BENCH_MINUTES']);

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;
const report = (what: string, figure: string) => console.log(`${what.padEnd(52)}${figure}`);

/** Returns a function that gives the tasks of 50 ms or more since it was last called. The browser reports no shorter ones. */
async function watchLongTasks(page: Page): Promise<() => Promise<string>> {
  await page.evaluate(() => {
    const tasks: number[] = [];
    new PerformanceObserver((list) =>
      tasks.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
    Object.assign(window, { tasks });
  });
  return async () => {
    const tasks = await page.evaluate<number[]>('tasks.splice(0)');
    const over = tasks.filter((ms) => ms > 100).length;
    return tasks.length === 0
      ? 'under 50 ms'
      : `${Math.max(...tasks)} ms (${tasks.length} of 50 ms or more, ${over} over 100 ms)`;
  };
}

test('the dashboard on 16,384 simulated ranks', async ({ browser, page, hub }) => {
  const job = await new SimulatedJob({ hub, ...SIZE }).start();
  const link = `${hub.url}/runs/${job.meta.id}#token=${hub.token}`;
  job.hasStragglers = true;
  await page.goto(link);
  await expect(page.getByText('16,384 ranks on 256 hosts')).toBeVisible();
  const longestTask = await watchLongTasks(page);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable');

  const memory: Record<string, number>[] = [];
  for (let minute = 0; minute <= MINUTES; minute++) {
    await tourViews(page, () => pause(minute === 0 ? 2000 : 60_000 / VIEWS.length));
    await devtools.send('HeapProfiler.collectGarbage');
    const { metrics } = await devtools.send('Performance.getMetrics');
    memory.push(Object.fromEntries(metrics.map(({ name, value }) => [name, value])));
  }
  report(`longest task in ${MINUTES} min of a busy run, all views`, await longestTask());
  report(
    'script heap after each minute, MiB',
    memory.map((each) => (each['JSHeapUsedSize']! / 2 ** 20).toFixed(1)).join(' '),
  );
  report('page nodes after each minute', memory.map((each) => each['Nodes']).join(' '));

  job.deadlock(1337, 12_900);
  await expect(verdict(page)).toContainText('Proven');
  await tourViews(page, () => pause(2000));
  report('longest task as it sticks, all views', await longestTask());
  await stepBack(page, 40);
  report('longest task over 40 steps back in time', await longestTask());
  await page.goto('about:blank');

  const openings = [];
  for (let opening = 0; opening < OPENINGS; opening++)
    openings.push(await openCold(browser, link, '.verdict .culprit'));
  const times = openings.map(({ verdictMs }) => Math.round(verdictMs));
  report(
    `verdict on screen, median and worst of ${OPENINGS}`,
    `${median(times)} ms, ${Math.max(...times)} ms`,
  );
  report('script of that page, gzipped', `${Math.round(openings[0]!.scriptBytes / 1000)} KB`);
  job.close();
});
