/** scripts/bench web. The run is made up; the hub's views and the browser are real. Screenshots go to e2e/test-results. */
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { createHub, serveHub } from '@rankwatch/hub';
import { logTo } from '../../apps/hub/src/testing/log.ts';
import { expect, test } from '../browser/fixtures.ts';
import { figure, medianOf, tell } from './figures.ts';
import { MadeUpRun } from './web/made-up-run.ts';
import { longestTask, openCold, stepBack, tourViews } from './web/measures.ts';

const RANKS = 1_000_000;
const OPENINGS = 7;
const CASES: [key: string, about: string, stick: (job: MadeUpRun) => void][] = [
  ['healthy', 'that are well', () => {}],
  ['pair', 'of which two deadlock and all others wait', (job) => job.deadlock(1337, 777_777)],
  ['cycle', 'in one cycle', (job) => job.cycle()],
];

for (const [key, about, stick] of CASES) {
  test(`the page of 1,000,000 made-up ranks ${about}`, async ({ browser, page }, testInfo) => {
    const hub = await createHub({ dataFolder: null, log: logTo() });
    const server = await serveHub(hub, { port: 0, webFolder: join(import.meta.dirname, '../../dist/web') });
    const job = new MadeUpRun(`million${key}`, RANKS);
    stick(job);
    // As a recording, it is neither diagnosed nor stored.
    hub.runs.show(job.run);
    job.run.isRecording = false;
    const reports = setInterval(() => job.pass(), 1000);
    const link = `${server.url}/runs/${job.run.meta.id}#token=${await hub.store.tokens.create({ person: 'ada', role: 'user' })}`;
    const map = page.getByRole('application', { name: 'Rank map' });

    async function timeTasks(name: string, what: string, work: () => Promise<void>): Promise<void> {
      const { clockMs, cpuMs } = await longestTask(browser, work);
      figure(
        { key: `${key}${name}Ms`, about: `longest task ${what}`, unit: 'ms', target: { atMost: 100 } },
        clockMs,
      );
      figure({ key: `${key}${name}CpuMs`, about: '  in processor time', unit: 'ms' }, cpuMs);
    }

    tell(`1,000,000 made-up ranks ${about}`);
    const bytes: number[] = [];
    page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => bytes.push(payload.length)));
    await timeTasks('Opening', 'as the page opens', async () => {
      await page.goto(link);
      await expect(map).toBeVisible();
      await pause(3000);
    });
    const [largest = 0, next = 0] = bytes.toSorted((a, b) => b - a);
    figure({ key: `${key}FirstBytes`, about: 'the first view', unit: 'KB' }, Math.round(largest / 1000));
    figure(
      { key: `${key}LaterBytes`, about: 'the largest message after it', unit: 'KB' },
      Math.round(next / 1000),
    );
    await timeTasks('Touring', 'in all views, the drawer and the past', async () => {
      await tourViews(page, () => pause(1000));
      await map.click();
      await page.keyboard.press('m');
      await expect(page.getByRole('complementary')).toBeVisible();
      await stepBack(page, 3);
      await pause(3000);
    });

    await page.screenshot({ path: testInfo.outputPath('Past.png'), fullPage: true });
    await page.goto(link);
    await tourViews(page, async (name) => {
      await expect(page.getByText(/^Loading/)).toHaveCount(0);
      await page.screenshot({ path: testInfo.outputPath(`${name}.png`), fullPage: true });
    });
    await page.goto('about:blank');

    const times = [];
    for (let opening = 0; opening < OPENINGS; opening++)
      times.push(Math.round((await openCold(browser, link, '.verdict-sentence')).verdictMs));
    medianOf(
      {
        key: `${key}VerdictMs`,
        about: `verdict on screen, median of ${OPENINGS}`,
        unit: 'ms',
        target: { atMost: 2000 },
      },
      times,
    );
    clearInterval(reports);
    await server.close();
    await hub.close();
  });
}
