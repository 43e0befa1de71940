/** scripts/bench web. The ranks and agents are simulated; the hub and the browser are real. It prints figures, and judges none. */
import { setTimeout as pause } from 'node:timers/promises';
import type { Browser, Page } from '@playwright/test';
import { expect, test } from '../browser/fixtures.ts';
import { openView, timeCursor, verdict } from '../browser/run-page.ts';
import { SimulatedJob } from '../support/simulated-job.ts';

const SIZE = { hosts: 256, ranksPerHost: 64 };
const OPENINGS = 9;
const VIEWS = ['Wait-for', 'Calls', 'Timeline', 'Queues', 'Callbacks', 'Connections', 'Stacks', 'Settings'];
const MINUTES = Number(process.env['RANKWATCH_BENCH_MINUTES']);

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;
const report = (what: string, figure: string) => console.log(`${what.padEnd(52)}${figure}`);

/** In a new profile, so with nothing cached: from the start of navigation to the frame after the verdict is in the page. */
async function openCold(browser: Browser, link: string): Promise<{ verdictMs: number; scriptBytes: number }> {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const shown = new Promise((resolve) => {
      new MutationObserver((_, observer) => {
        if (!document.querySelector('.verdict .culprit')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }).observe(document, { childList: true, subtree: true });
    });
    Object.assign(window, { shown });
  });
  await page.goto(link, { waitUntil: 'commit' });
  const verdictMs = await page.evaluate<number>('shown');
  await page.getByRole('list', { name: 'Waits' }).waitFor({ state: 'attached' });
  const scriptBytes = await page.evaluate(() =>
    (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith('.js'))
      .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  );
  await page.close();
  return { verdictMs, scriptBytes };
}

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

async function tourViews(page: Page, eachMs: number): Promise<void> {
  for (const name of VIEWS) {
    await openView(page, name);
    await pause(eachMs);
  }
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
    await tourViews(page, minute === 0 ? 2000 : 60_000 / VIEWS.length);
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
  await tourViews(page, 2000);
  report('longest task as it sticks, all views', await longestTask());
  for (let step = 0; step < 40; step++) {
    await timeCursor(page).press('ArrowLeft');
    await pause(100);
  }
  report('longest task over 40 steps back in time', await longestTask());
  await page.goto('about:blank');

  const openings = [];
  for (let opening = 0; opening < OPENINGS; opening++) openings.push(await openCold(browser, link));
  const times = openings.map(({ verdictMs }) => Math.round(verdictMs));
  report(
    `verdict on screen, median and worst of ${OPENINGS}`,
    `${median(times)} ms, ${Math.max(...times)} ms`,
  );
  report('script of that page, gzipped', `${Math.round(openings[0]!.scriptBytes / 1000)} KB`);
  job.close();
});
