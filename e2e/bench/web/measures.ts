/** What the dashboard's benchmarks read of a page. */
import { setTimeout as pause } from 'node:timers/promises';
import type { Browser, Page } from '@playwright/test';
import { openView, timeCursor } from '../../browser/run-page.ts';

export const VIEWS = [
  'Wait-for',
  'Calls',
  'Timeline',
  'Time',
  'Queues',
  'Callbacks',
  'Connections',
  'Stacks',
  'Output',
  'Settings',
];

/** In a new profile, so with nothing cached: from the start of navigation to the frame after `selector` is in the page. */
export async function openCold(
  browser: Browser,
  link: string,
  selector: string,
): Promise<{ verdictMs: number; scriptBytes: number }> {
  const page = await browser.newPage();
  await page.addInitScript((wanted) => {
    const shown = new Promise((resolve) => {
      new MutationObserver((_, observer) => {
        if (!document.querySelector(wanted)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }).observe(document, { childList: true, subtree: true });
    });
    Object.assign(window, { shown });
  }, selector);
  await page.goto(link, { waitUntil: 'commit' });
  const verdictMs = await page.evaluate<number>('shown');
  await page
    .getByRole('list', { name: 'Waits' })
    .or(page.getByRole('table', { name: 'Calls by rank' }))
    .waitFor({ state: 'attached' });
  const scriptBytes = await page.evaluate(() =>
    (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith('.js'))
      .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  );
  await page.close();
  return { verdictMs, scriptBytes };
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds: by the clock, and of its thread's processor time. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** The longest task of a page's main thread during `work`. On a busy machine only its processor time means anything. */
export async function longestTask(
  browser: Browser,
  work: () => Promise<void>,
): Promise<{ clockMs: number; cpuMs: number }> {
  await browser.startTracing(undefined, { categories: ['toplevel', '__metadata'] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] };
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid} ${tid}`;
  const main = new Set(traceEvents.filter(({ args }) => args?.name === 'CrRendererMain').map(threadOf));
  const tasks = traceEvents.filter((event) => event.name.endsWith('RunTask') && main.has(threadOf(event)));
  if (tasks.length === 0) throw new Error("the browser's trace has no task of a main thread");
  const longest = (field: 'dur' | 'tdur'): number =>
    Math.round(tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000);
  return { clockMs: longest('dur'), cpuMs: longest('tdur') };
}

export async function tourViews(page: Page, stay: (name: string) => Promise<unknown>): Promise<void> {
  for (const name of VIEWS) {
    await openView(page, name);
    await stay(name);
  }
}

export async function stepBack(page: Page, steps: number): Promise<void> {
  for (let step = 0; step < steps; step++) {
    await timeCursor(page).press('ArrowLeft');
    await pause(100);
  }
}
