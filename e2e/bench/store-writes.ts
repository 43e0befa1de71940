/** What a site's rate of writing costs the store, in this process, and whether its limit on bytes holds. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SITE_ORIGIN, sumOf, type RunState } from '@rankwatch/core';
import { ScriptedStep } from '@rankwatch/core/testing';
import { createLogger } from '../../apps/cli/src/runtime/logger.ts';
import type { RunEntry } from '../../apps/hub/src/store/run-store.ts';
import { openStore } from '../../apps/hub/src/store/store.ts';
import { createUsage } from '../../apps/hub/src/usage/usage.ts';
import { figure, medianOf, repeat } from './figures.ts';
import { below, siteJob } from './store-jobs.ts';

export const MIB = 2 ** 20;
const LIVE_RUNS = 2000;
/** In each quarter of a second, one job ends, one starts, and so many others are saved. */
const SAVES_PER_TICK = 5;
const TICKS_PER_CHORE = 8;
const ROUNDS = 45;
const log = createLogger();

export const folderBytes = (folder: string): number =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

let lastNumber = 5_000_000;
const nextEntry = (): RunEntry => siteJob(lastNumber++, Date.now() - 600_000, Date.now()).entry;

function asLive(entry: RunEntry, replaces = false): RunEntry {
  const listing = { ...entry.listing, status: 'running', endedAt: null } as const;
  return { ...entry, listing, findings: [], replaces };
}

function startJob(): { entry: RunEntry; script: ScriptedStep; run: RunState } {
  const [entry, script] = [nextEntry(), new ScriptedStep(2).report()];
  const { id, owner, startedAt, job } = entry.listing;
  script.apply({
    type: 'attachment',
    attachment: { id: SITE_ORIGIN, kind: SITE_ORIGIN, host: null, value: {} },
  });
  return {
    entry,
    script,
    run: Object.assign(script.run, { owner, job, meta: { ...script.run.meta, id, startedAt } }),
  };
}

function usedMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The processor time that the work takes, and the longest that it keeps everything else waiting. */
async function cost(work: () => Promise<unknown>): Promise<{ cpuMs: number; heldMs: number }> {
  const state = { isDone: false, heldMs: 0 };
  const before = usedMs();
  async function watch(): Promise<void> {
    while (!state.isDone) {
      const last = performance.now();
      await setImmediate();
      state.heldMs = Math.max(state.heldMs, performance.now() - last);
    }
  }
  await Promise.all([watch(), work().finally(() => (state.isDone = true))]);
  return { cpuMs: usedMs() - before, heldMs: state.heldMs };
}

/** The store is at its limit on runs, so each job that ends pushes one out. The rounds include the day's deletions of usage. */
export async function measureWrites(folder: string, count: number): Promise<void> {
  const store = await openStore(folder, log, { runs: count });
  const usage = await createUsage(store.usage, log);
  const live = repeat(LIVE_RUNS, startJob);
  await store.runs.write(live.map(({ entry }) => asLive(entry, true)));
  usage.tick(live.map(({ run }) => run));
  await usage.save();

  const costs: Record<'runs' | 'usage', Awaited<ReturnType<typeof cost>>[]> = { runs: [], usage: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const started = repeat(TICKS_PER_CHORE, startJob);
    const ended = live.splice(0, TICKS_PER_CHORE);
    const writeRuns = async (): Promise<void> => {
      for (const [tick, { entry }] of ended.entries()) {
        const saved = repeat(SAVES_PER_TICK, () => asLive(live[below(live.length)]!.entry));
        await store.runs.write([entry, asLive(started[tick]!.entry, true), ...saved]);
        await store.runs.prune();
        await setImmediate();
      }
      await store.runs.tidy();
    };
    costs.runs.push(await cost(writeRuns));
    live.push(...started);
    for (const { script } of ended)
      script.apply({ type: 'ended', end: { outcome: 'finished', exitCode: 0, endedAt: Date.now() } });
    usage.tick([...ended, ...live].map(({ run }) => run));
    costs.usage.push(await cost(() => usage.save()));
  }
  for (const [part, rounds] of Object.entries(costs)) {
    const about = `storing ${part}, with 2,000 live and 4 ending a second`;
    medianOf(
      { key: `${part}Percent`, about, unit: '% of a core' },
      rounds.map(({ cpuMs }) => cpuMs / 20),
    );
    const heldMs = Math.max(...rounds.map((each) => each.heldMs));
    figure({ key: `${part}HeldMs`, about: 'the longest that this held the hub up', unit: 'ms' }, heldMs);
  }

  const reads = [];
  for (let round = 0; round < 7; round++) {
    const startedAt = performance.now();
    for (const id of await store.runs.runningIds()) await store.runs.read(id);
    reads.push(performance.now() - startedAt);
  }
  medianOf({ key: 'interruptedMs', about: 'reading the logs of 2,000 interrupted runs', unit: 'ms' }, reads);
  // A hub that opens this folder next time would take them up.
  for (const id of await store.runs.runningIds()) await store.runs.remove(id);
  await store.close();
}

/** Small runs are the hard case: most of their bytes are rows and the index, and not logs. */
export async function measureLimit(folder: string, limitMiB: number): Promise<void> {
  const store = await openStore(folder, log, { runs: 10_000_000, bytes: limitMiB * MIB });
  let [peakBytes, writtenBytes] = [0, 0];
  while (writtenBytes < 2 * limitMiB * MIB) {
    const entries = repeat(32, nextEntry);
    await store.runs.write(entries);
    await store.runs.prune();
    await store.runs.tidy();
    writtenBytes += sumOf(entries, ({ chunk }) => chunk.length);
    peakBytes = Math.max(peakBytes, folderBytes(folder));
  }
  const about = `the peak of a folder of ${limitMiB} MiB, as small runs keep coming`;
  figure({ key: 'smallRunsDiskMiB', about, unit: 'MiB', target: { atMost: limitMiB } }, peakBytes / MIB);
  await store.close();
}
