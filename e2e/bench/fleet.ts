/** One real hub, under simulated agents in other processes. A stall counts as on screen when the pages' subscriptions have it. */
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { percentile, type RunListing, type RunView } from '@rankwatch/core';
import { until } from '../support/until.ts';
import { figure, medianOf, repeat, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';
import type { Order } from './simulator.ts';
import { subscribe } from './subscribe.ts';
import { cpuMs, peakRssMiB } from './usage.ts';

const AGENTS_A_PROCESS = 512;
const CALM_MS = 5000;
const PATIENCE_MS = 120_000;

const text = (value: number) => ({ type: 'string', default: String(value) }) as const;
const { values } = parseArgs({
  options: {
    agents: text(256),
    ranks: text(16_384),
    runs: text(1),
    stalls: text(8),
    json: { type: 'boolean' },
  },
});
const [runs, stalls] = [Number(values.runs), Number(values.stalls)];
const [hostsPerRun, ranksPerHost] = [
  Number(values.agents) / runs,
  Number(values.ranks) / Number(values.agents),
];
if (![runs, stalls, hostsPerRun, ranksPerHost].every((count) => Number.isInteger(count) && count > 0)) {
  console.error('--ranks must be a multiple of --agents, and that of --runs');
  process.exit(2);
}
const runSize = hostsPerRun * ranksPerHost;
/** Far below the usual minute, so that all the tables of a stall come just before its threshold. */
const stallAfterMs = runSize > 2048 ? 10_000 : 4000;

let hub = await sandbox.up();
const simulators = repeat(Math.ceil((runs * hostsPerRun) / AGENTS_A_PROCESS), () => {
  const { child } = sandbox.start([process.execPath, join(import.meta.dirname, 'simulator.js')]);
  child.stderr!.pipe(process.stderr);
  return { child, answers: createInterface(child.stdout!)[Symbol.asyncIterator]() };
});

/** Resolves to when the last simulator had done it. */
async function order(make: (index: number) => Order): Promise<number> {
  const times = simulators.map(async ({ child, answers }, index) => {
    child.stdin!.write(`${JSON.stringify(make(index))}\n`);
    const answer = await answers.next();
    if (answer.done) throw new Error('a simulator has ended');
    return Number(answer.value);
  });
  return Math.max(...(await Promise.all(times)));
}

const { url, token } = hub;
const share = { hub: { url, token }, runs, hostsPerRun, ranksPerHost, stallAfterMs };
await order((index) => ['start', { ...share, part: { index, of: simulators.length } }]);
tell(`Simulated agents and ranks, in ${runs === 1 ? 'one run' : `${runs} runs`}`);
figure({ key: 'agents', about: 'agents' }, runs * hostsPerRun);
figure({ key: 'ranks', about: 'ranks' }, runs * runSize);

let [list, page]: [RunListing[], RunView | undefined] = [[], undefined];
const unsubscribe = [
  subscribe(hub, 'runs.followList', {}, (view) => (list = view)),
  subscribe(hub, 'runs.follow', { id: 'simulated0' }, (view) => (page = view)),
];
/** The overview is open, and so is the first run's page. */
const screensOf = (run: number) => [
  list.find(({ id }) => id === `simulated${run}`),
  ...(run === 0 ? [page] : []),
];
const isCalm = (run: number) => screensOf(run).every((view) => view?.verdict.tone === 'healthy');

await until('every run to be shown', () => repeat(runs, isCalm).every(Boolean), PATIENCE_MS);
const cpuBefore = cpuMs(hub.command.child.pid!);
await pause(CALM_MS);
figure(
  { key: 'hubBusyPercent', about: "the hub's load while all are busy", unit: '% of a core' },
  (100 * (cpuMs(hub.command.child.pid!) - cpuBefore)) / CALM_MS,
);

async function timeStall(run: number, culprit: number): Promise<number> {
  // Out of step with the hub's ticks.
  await pause((culprit * 37) % 250);
  const thresholdAt = (await order(() => ['straggle', run, culprit])) + stallAfterMs;
  const names = (view: RunListing | undefined) => view?.verdict.sentence.startsWith(`Rank ${culprit} on`);
  await until(`rank ${culprit} to be named`, () => screensOf(run).every(names), PATIENCE_MS);
  const lateMs = Date.now() - thresholdAt;
  await order(() => ['resume', run]);
  await until('the finding to be withdrawn', () => isCalm(run), PATIENCE_MS);
  return lateMs;
}

const delays: number[] = [];
let begun = 0;
await Promise.all(
  repeat(Math.min(runs, 8), async (run) => {
    while (begun++ < stalls) delays.push(await timeStall(run, (begun * 7919) % runSize));
  }),
);
medianOf({ key: 'verdictMedianMs', about: 'from the threshold to the screen, median', unit: 'ms' }, delays);
// The worst of 299 bounds the 99th percentile with 95% confidence. Fewer give no bound.
const bounds: [number, number] = [percentile(delays, 97), stalls >= 299 ? Math.max(...delays) : Infinity];
figure(
  { key: 'verdictP99Ms', about: `99th percentile of ${stalls} stalls`, unit: 'ms', target: { atMost: 2000 } },
  percentile(delays, 99),
  bounds,
);
figure(
  { key: 'hubRssMiB', about: "the hub's peak memory", unit: 'MiB', target: { atMost: 1024 } },
  peakRssMiB(hub.command.child.pid!),
);

for (const end of unsubscribe) end();
await hub.command.kill('SIGKILL');
await order(() => ['add events']);
hub = await sandbox.up(Number(new URL(url).port));
const backAt = Date.now();
figure(
  {
    key: 'reconnectMs',
    about: 'after a killed hub is back, until it has stored all',
    unit: 'ms',
    target: { atMost: 10_000 },
  },
  (await order(() => ['deliver'])) - backAt,
);
process.exit();
