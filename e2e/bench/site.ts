/** One real hub, under the simulated agents and jobs of a whole site. docs/performance.md has the method. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { messageOf, percentile, type RunListing } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { mutate, query } from '../support/bench-hub.ts';
import { until } from '../support/until.ts';
import { figure, medianOf, repeat, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';
import { checkStore } from './site/check-store.ts';
import { Dashboards } from './site/dashboards.ts';
import { hostName } from './site/orders.ts';
import { createProfiler } from './site/profiler.ts';
import { Simulators } from './site/simulators.ts';
import { Workload, type Job } from './site/workload.ts';
import { cpuMs, peakRssMiB } from './usage.ts';

const TURN_MS = 250;
/** The first jobs start at this pace. */
const HOSTS_PER_SECOND = 500;
/** A job's first minute costs twice as much, and on a site few are in theirs at once. */
const WARM_UP_MS = 50_000;
const MEAN_JOB_MS = 600_000;
const SHORTEST_JOB_MS = 15_000;
const LOAD_WINDOW_MS = 6000;
const TIMEOUT_MS = 180_000;
const PARTS = ['stalls', 'kill', 'hang'];

const text = (value: number | string) => ({ type: 'string', default: String(value) }) as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    agents: text(10_000),
    jobs: { type: 'string' },
    ranks: { type: 'string' },
    dashboards: text(20),
    stalls: { type: 'string' },
    'stall-after': text(60),
    hang: text('mount'),
    profile: { type: 'string' },
    json: { type: 'boolean' },
  },
});
const [agents, pages] = [Number(values.agents), Number(values.dashboards)];
const jobs = Number(values.jobs ?? Math.ceil(agents / 5));
const ranksPerHost = Number(values.ranks ?? 64 * agents) / agents;
const stalls = Number(values.stalls ?? Math.ceil(0.15 * jobs));
const stallAfterMs = 1000 * Number(values['stall-after']);
const parts = positionals.length > 0 ? positionals : PARTS;
const hang = (['mount', 'switch'] as const).find((kind) => kind === values.hang);

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}
if (
  ![agents, jobs, ranksPerHost, pages, stalls, stallAfterMs].every(
    (count) => Number.isInteger(count) && count > 0,
  )
)
  refuse('every option takes a whole number above 0, and --ranks a multiple of --agents');
if (jobs > agents || stalls > jobs || ranksPerHost < 2)
  refuse('a job needs a host of its own, a host two ranks, and each of --stalls a job');
if (!parts.every((part) => PARTS.includes(part))) refuse(`the words are ${PARTS.join(', ')}`);
if (!hang) refuse('--hang takes mount or switch');

const slurmFolder = join(sandbox.folder, 'slurm');
const profiler = createProfiler(values.profile);
let peakMiB = 0;

async function startHub(port = '0') {
  const words = ['hub', '--port', port, '--stall-after', `${stallAfterMs / 1000}s`];
  const command = sandbox.rankwatch(words, {
    ...profiler.env,
    PATH: `${slurmFolder}:${process.env['PATH']}`,
  });
  const [url] = await command.prints(/http:\/\/[\w.]+:\d+/);
  const token = readFileSync(join(sandbox.dataFolder, 'token'), 'utf8').trim();
  return { command, url, token, pid: command.child.pid! };
}

const simulators = new Simulators(agents);
const workload = new Workload({
  folder: slurmFolder,
  agents,
  jobs,
  ranksPerHost,
  order: (order) => simulators.order(order),
});
let hub = await startHub();
const dashboards = new Dashboards(hub, pages, workload.current);

const untilNone = (kind: 'unopened' | 'unconfirmed') =>
  until(
    () =>
      `the hub: ${simulators.count('connected')} agents are connected, and ${simulators.count(kind)} runs ${kind}`,
    () => simulators.count('connected') === agents && simulators.count(kind) === 0,
    TIMEOUT_MS,
  );

/** A hub that never gets there is a figure too. */
const timeOf = (wait: Promise<unknown>): Promise<number> =>
  wait.then(
    () => performance.now(),
    (error: unknown) => (tell(`    ${messageOf(error)}`), Infinity),
  );

/** Gives the load and the pages' answers for the time that `work` takes. */
async function measure(key: string, work: () => Promise<unknown>): Promise<void> {
  const look = () => ({ at: performance.now(), hub: cpuMs(hub.pid), simulators: simulators.cpuMs });
  const looks = [look()];
  simulators.takeLatenessMs();
  dashboards.takeAnswers();
  const timer = setInterval(() => looks.push(look()), LOAD_WINDOW_MS);
  await profiler.during(key || 'stalls', hub.pid, work);
  clearInterval(timer);
  const [first, last] = [looks[0]!, look()];
  const load = (of: 'hub' | 'simulators', from = first, to = last) =>
    (100 * (to[of] - from[of])) / (to.at - from.at);
  const windows = [load('hub'), ...looks.slice(1).map((to, index) => load('hub', looks[index], to))];
  const named = (name: string) => (key ? key + name[0]!.toUpperCase() + name.slice(1) : name);
  const unit = '% of a core';
  figure(
    {
      key: named('hubBusyPercent'),
      about: "the hub's load, with its least and most in 6 s",
      unit,
      target: { atMost: 100 },
    },
    load('hub'),
    [Math.min(...windows), Math.max(...windows)],
  );
  const answers = dashboards.takeAnswers();
  const times = answers.map(({ ms }) => ms);
  medianOf(
    { key: named('queryMedianMs'), about: `a page's query, median of ${times.length}`, unit: 'ms' },
    times,
  );
  figure({ key: named('queryP99Ms'), about: '99th percentile', unit: 'ms' }, percentile(times, 99));
  figure(
    {
      key: named('queryWorstMs'),
      about: `the slowest, ${answers[0]?.path}`,
      unit: 'ms',
      target: { atMost: 200 },
    },
    times[0] ?? Infinity,
  );
  figure({ key: named('simulatorBusyPercent'), about: "the simulators' load", unit }, load('simulators'));
  figure(
    {
      key: named('simulatorLateMs'),
      about: 'their lateness, 99th percentile',
      unit: 'ms',
      target: { atMost: 500 },
    },
    simulators.takeLatenessMs(),
  );
}

/** Resolves to how long after its threshold the Overview named the culprit. Its ranks stop at the order, and not when an agent sees it. */
const awaited = new Map<string, (run: RunListing) => void>();
async function timeStall(job: Job): Promise<number> {
  const culprit = Math.floor(workload.random() * job.hosts * ranksPerHost);
  const thresholdAt = performance.now() + stallAfterMs;
  workload.stall(job, { kind: 'straggler', culprit });
  const shownAt = await Promise.race([
    new Promise<number>((resolve) =>
      awaited.set(
        job.jobId,
        ({ verdict }) => verdict.sentence.startsWith(`Rank ${culprit} on`) && resolve(performance.now()),
      ),
    ),
    pause(stallAfterMs + TIMEOUT_MS / 3, Infinity, { ref: false }),
  ]);
  awaited.delete(job.jobId);
  workload.stall(job, null);
  void pause(SHORTEST_JOB_MS).then(() => (job.isHeld = workload.current[0] === job));
  return shownAt - thresholdAt;
}

async function measureStalls(): Promise<void> {
  tell(`While jobs start and end, and ${stalls} of them stall`);
  dashboards.onOverview = ({ runs }) => runs?.forEach((run) => awaited.get(run.job?.id ?? '')?.(run));
  // Evenly over the sizes, and so with the largest.
  const chosen = repeat(stalls, (index) => workload.current[Math.floor((index * jobs) / stalls)]!);
  for (const job of chosen) job.isHeld = true;
  let delays: number[] = [];
  await measure('', async () => {
    const timed = chosen.map((job) =>
      pause(workload.random() * (stallAfterMs / 2)).then(() => timeStall(job)),
    );
    delays = await Promise.all(timed);
  });
  medianOf({ key: 'verdictMedianMs', about: 'from the threshold to the screen, median', unit: 'ms' }, delays);
  // The worst of 299 bounds the 99th percentile with 95% confidence. Fewer give no bound.
  figure(
    {
      key: 'verdictP99Ms',
      about: `99th percentile of ${stalls} stalls`,
      unit: 'ms',
      target: { atMost: 3000 },
    },
    percentile(delays, 99),
    [percentile(delays, 97), stalls >= 299 ? Math.max(...delays) : Infinity],
  );
}

async function measureKill(): Promise<void> {
  tell('The hub is killed, and started again at once');
  // A finding is shown before it is stored, and no agent could tell again of a stall that is over.
  await pause(LOAD_WINDOW_MS);
  peakMiB = peakRssMiB(hub.pid);
  dashboards.close();
  const killedAt = performance.now();
  await hub.command.kill('SIGKILL');
  simulators.order({ type: 'confirm' });
  await until('the simulators to notice', () => simulators.count('connected') === 0);
  hub = await startHub(new URL(hub.url).port);
  figure({ key: 'restartMs', about: 'until it listens', unit: 'ms' }, performance.now() - killedAt);
  let storedAt = Infinity;
  await profiler.during('kill', hub.pid, async () => (storedAt = await timeOf(untilNone('unconfirmed'))));
  figure(
    {
      key: 'reconnectMs',
      about: 'until every agent is back and all is stored',
      unit: 'ms',
      target: { atMost: 30_000 },
    },
    storedAt - killedAt,
  );
  await dashboards.open();
}

async function measureHang(kind: 'mount' | 'switch'): Promise<void> {
  tell(`Every job hangs at once, on one ${kind}`);
  const thresholdAt = performance.now() + stallAfterMs;
  for (const job of workload.current) workload.stall(job, { kind });
  const shown: Pick<Overview, 'stuckCount' | 'listedCount' | 'stalls'> = {
    stuckCount: 0,
    listedCount: 0,
    stalls: [],
  };
  let mostShownAt = Infinity;
  dashboards.onOverview = (changes, page) => {
    if (page === 0 && Object.assign(shown, changes).stuckCount >= 0.9 * jobs)
      mostShownAt = Math.min(mostShownAt, performance.now());
  };
  let shownAt = Infinity;
  await measure('hang', async () => {
    shownAt = await timeOf(
      until(
        () => `all jobs to be shown as stuck, not ${shown.stuckCount}`,
        () => shown.stuckCount >= jobs,
        stallAfterMs + TIMEOUT_MS,
      ),
    );
    // The stacks come after the findings.
    await pause(2 * LOAD_WINDOW_MS);
  });
  figure(
    { key: 'hangMostShownMs', about: 'from the threshold until nine in ten are on screen', unit: 'ms' },
    mostShownAt - thresholdAt,
  );
  figure({ key: 'hangShownMs', about: 'until all are', unit: 'ms' }, shownAt - thresholdAt);
  figure(
    { key: 'hangSentences', about: 'sentences that say what they share', target: { atMost: 1 } },
    shown.stalls.length || Infinity,
  );
  figure(
    { key: 'hangJobsApart', about: 'jobs that are listed apart from those', target: { atMost: 0 } },
    shown.listedCount,
  );
  for (const { sentence } of shown.stalls) tell(`  The Overview says: ${sentence}`);
}

tell('Simulated site agents, jobs and ranks');
figure({ key: 'agents', about: 'agents' }, agents);
figure({ key: 'jobs', about: 'jobs at once' }, jobs);
figure({ key: 'ranks', about: 'ranks' }, agents * ranksPerHost);
figure({ key: 'largestJobRanks', about: 'ranks of the largest job' }, workload.sizes[0]! * ranksPerHost);
figure({ key: 'dashboards', about: 'open dashboards' }, pages);

let enrolled = 0;
await Promise.all(
  repeat(8, async () => {
    for (let host = enrolled++; host < agents; host = enrolled++) {
      const { token } = await mutate<{ token: string }>(hub, 'tokens.create', {
        person: hostName(host),
        role: 'agent',
      });
      simulators.order({ type: 'connect', url: hub.url, host, token });
    }
  }),
);
await untilNone('unopened');
for (let hosts = 0; workload.current.length < jobs; await pause(TURN_MS)) {
  for (
    hosts += (HOSTS_PER_SECOND * TURN_MS) / 1000;
    hosts > 0 && workload.current.length < jobs;
    hosts -= workload.current.at(-1)!.hosts
  )
    workload.startNext();
  workload.publish();
}
await pause(2 * TURN_MS);
await untilNone('unopened');
// Its page stays open.
workload.current[0]!.isHeld = true;
await dashboards.open();

let replacements = 0;
const turnover = setInterval(() => {
  for (replacements += (jobs * TURN_MS) / MEAN_JOB_MS; replacements >= 1; replacements--)
    workload.replaceOne(SHORTEST_JOB_MS);
  workload.publish();
}, TURN_MS);
await pause(WARM_UP_MS);
if (parts.includes('stalls')) await measureStalls();
const { reconnections } = simulators;
if (parts.includes('kill')) await measureKill();
clearInterval(turnover);
if (parts.includes('hang')) await measureHang(hang);

tell('All jobs end, and a new hub reads the store');
dashboards.close();
for (const job of workload.current) workload.end(job, parts.includes('hang') ? 'CANCELLED' : 'COMPLETED');
workload.publish();
await until('the hub to let every job go', () => simulators.count('runs') === 0, TIMEOUT_MS);
// A job ends some seconds after its agents have gone, and a hub that is told to stop saves what it has.
await until(
  'every job to have ended',
  async () =>
    (await query<RunListing[]>(hub, 'runs.list', { limit: 1 })).every(({ endedAt }) => endedAt !== null),
  TIMEOUT_MS,
);
peakMiB = Math.max(peakMiB, peakRssMiB(hub.pid));
simulators.close();
await hub.command.kill('SIGTERM');
hub = await startHub();
const { lost, untrue } = await checkStore(hub, workload.all);
const none = { atMost: 0 };
figure({ key: 'hubRssMiB', about: "the hub's peak memory", unit: 'MiB', target: { atMost: 2048 } }, peakMiB);
figure({ key: 'jobsPlayed', about: 'jobs in all' }, workload.all.length);
figure({ key: 'lost', about: 'jobs, outcomes, ranks or findings that it lacks', target: none }, lost.length);
figure(
  { key: 'untrue', about: 'findings or advisories of what was not played', target: none },
  untrue.length,
);
figure({ key: 'refusals', about: 'refusals', target: none }, simulators.refusals.length);
figure({ key: 'dropped', about: 'connections that broke before the kill', target: none }, reconnections);
for (const some of [lost, untrue, simulators.refusals])
  for (const line of some.slice(0, 5)) tell(`    ${line}`);
process.exit();
