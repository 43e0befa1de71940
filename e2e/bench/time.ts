/** Sampled time against programs that time themselves, and what the sampler costs. */
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { efficiencyFigures, type Report } from '@rankwatch/core';
import type { Command } from '../support/command.ts';
import { compileCase, endsAtOnce, launch, mpich, openMpi, type Mpi } from '../support/mpi.ts';
import { until } from '../support/until.ts';
import { figure, median, medianOf, repeat, shareOf, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '40' }, json: { type: 'boolean' } },
  allowPositionals: true,
});
const isChosen = (part: string) => positionals.length === 0 || positionals.includes(part);
const RUNS = Number(values.runs);
if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error('--runs takes a whole number');

const SECONDS = 30;
const WAITS = ['ring', 'collective', 'test', 'iprobe'];
/** Of jobs whose work and waits sleep. Together they take about one processor. */
const AT_ONCE = 10;
const COST = { ranks: 128, windows: 7, windowMs: 4000 };

interface Job {
  mpi: Mpi;
  wait: string;
  work: 'compute' | 'overlap' | 'sleep';
  stepUs: number;
  /** One for each rank. */
  factors: number[];
}

const programs = new Map<string, string>();
let jobCount = 0;

/** Computing ranks spin as they wait, as in production. Sleeping ones do not. */
function start({ mpi, wait, work, stepUs, factors }: Job): { watch: Command; report: () => Report } {
  const spins = work !== 'sleep';
  const key = `${mpi.name} ${spins}`;
  if (!programs.has(key)) {
    const folder = mkdtempSync(join(sandbox.folder, 'build-'));
    programs.set(
      key,
      compileCase(mpi, 'applications/timed_work.c', folder, spins ? ['-O2', '-DSPINS'] : ['-O2']),
    );
  }
  const file = join(sandbox.folder, `report-${jobCount++}.json`);
  const words = [programs.get(key)!, wait, work, ...[SECONDS, stepUs, ...factors].map(String)];
  const job = launch(mpi, factors.length, ...(spins ? [] : ['--bind-to', 'none']), ...words);
  const env = { ...endsAtOnce, OMPI_MCA_mpi_yield_when_idle: spins ? '0' : '1' };
  const watch = sandbox.rankwatch(['watch', '--report', file, '--', ...job], env);
  return { watch, report: () => sandbox.report(file) };
}

async function measureAccuracy(job: Job): Promise<void> {
  const { watch, report } = start(job);
  if ((await watch.exited) !== 0) throw new Error(`the job failed:\n${watch.stderr}`);
  const shares = [...watch.stdout.matchAll(/useful (\S+)/g)].map(([, share]) => Number(share));
  const [parallel, communication] = [shares.reduce((a, b) => a + b) / shares.length, Math.max(...shares)];
  const truth = { parallel, communication, loadBalance: parallel / communication };
  const efficiency = report().time[0]?.efficiency;
  if (!efficiency) throw new Error(`the job has no figures:\n${watch.stderr}`);

  const name = `${job.work}, ${job.wait}, ${job.stepUs} µs, ${job.mpi.name}`;
  const pairs = efficiencyFigures.map(({ key }) => [efficiency[key].value, truth[key]] as const);
  figure(
    {
      key: `error ${name}`,
      about: `${name} (${pairs.map(([, real]) => real.toFixed(2)).join(', ')})`,
      target: { atMost: 0.05 },
    },
    Math.max(...pairs.map(([measured, real]) => Math.abs(measured - real))),
  );
}

async function inTurns<Result>(run: (index: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  await Promise.all(
    repeat(AT_ONCE, async (lane) => {
      await pause(lane * 500);
      while (next < RUNS) results.push(await run(next++));
    }),
  );
  return results;
}

const sleepingJob = (index: number, factors: number[]): Job => ({
  mpi: openMpi,
  wait: WAITS[index % WAITS.length]!,
  work: 'sleep',
  stepUs: 20_000,
  factors,
});

/** Seconds from the start of `watch`, or nothing where the first advisory is late or names another rank. */
async function timeToName(index: number): Promise<number | undefined> {
  const slow = Math.floor(index / WAITS.length) % 4;
  const startedAt = performance.now();
  const { watch } = start(
    sleepingJob(
      index,
      repeat(4, (rank) => (rank === slow ? 1.3 : 1)),
    ),
  );
  const told = await watch.prints(/advisory \d+: ([\w-]+): [^]*?culprits: (.*)\n/).catch(() => undefined);
  const seconds = (performance.now() - startedAt) / 1000;
  await watch.kill('SIGTERM');
  return told?.[1] === 'rank-slow' && told[2] === `${slow}` && seconds <= SECONDS ? seconds : undefined;
}

async function isQuiet(index: number): Promise<boolean> {
  const { watch, report } = start(sleepingJob(index, [1, 1, 1, 1]));
  if ((await watch.exited) !== 0 || !report().efficiency) throw new Error(`the job failed:\n${watch.stderr}`);
  const { advisories } = report();
  for (const { summary } of advisories) tell(`    wrongly: ${summary}`);
  return advisories.length === 0;
}

function findSamplerThread(): string | undefined {
  try {
    return sandbox
      .processes()
      .flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((tid) => `/proc/${pid}/task/${tid}`))
      .find((task) => readFileSync(`${task}/comm`, 'utf8') === 'time-sampler\n');
  } catch {
    return undefined;
  }
}

async function measureCost(): Promise<void> {
  const program = compileCase(openMpi, 'ring_when_told.c', sandbox.folder);
  // On a real host the ranks have cores of their own, and cannot starve the agent.
  const watch = sandbox.startWatch(['chrt', '--idle', '0', ...launch(openMpi, COST.ranks, program)]);
  await until('the ranks', () => /running/.test(watch.stdout), 300_000);
  const thread = await until('the sampler', findSamplerThread);
  const usedMs = () => Number.parseInt(readFileSync(`${thread}/schedstat`, 'utf8')) / 1e6;
  const loads = [];
  while (loads.length < COST.windows) {
    const [before, startedAt] = [usedMs(), performance.now()];
    await pause(COST.windowMs);
    loads.push((100 * (usedMs() - before)) / (performance.now() - startedAt));
  }
  writeFileSync(join(sandbox.folder, 'stop'), '');
  await watch.exited;
  const [time] = sandbox.report().time;
  if (time?.measuredRanks !== COST.ranks) throw new Error(`not all ranks were sampled:\n${watch.stderr}`);
  medianOf({ key: 'samplerPercent', about: 'its thread', unit: '% of a core', target: { atMost: 1 } }, loads);
  figure(
    { key: 'samplesPerSecond', about: 'samples of each rank', unit: 'a second' },
    (1000 * time.samples) / time.elapsedMs,
  );
}

if (isChosen('computing') || isChosen('sleeping'))
  tell(
    `The greatest error of the three figures after ${SECONDS} s, with their true values: parallel, load balance, communication`,
  );
if (isChosen('computing')) {
  const job = { work: 'compute', stepUs: 2000, factors: [1, 3] } satisfies Partial<Job>;
  await measureAccuracy({ ...job, mpi: openMpi, wait: 'ring' });
  for (const stepUs of [500, 100, 20])
    await measureAccuracy({ ...job, mpi: mpich, wait: 'collective', stepUs, factors: [1, 1.3] });
  await measureAccuracy({ ...job, mpi: openMpi, wait: 'test' });
  await measureAccuracy({ ...job, mpi: mpich, wait: 'iprobe' });
  await measureAccuracy({ ...job, mpi: mpich, wait: 'test', work: 'overlap' });
}
if (isChosen('sleeping'))
  await Promise.all(WAITS.map((_, index) => measureAccuracy(sleepingJob(index, [1, 0.5, 1.3, 1]))));
if (isChosen('slow')) {
  tell(`${RUNS} runs of four ranks, of which one is 1.3 times slower`);
  const times = (await inTurns(timeToName)).filter((seconds) => seconds !== undefined);
  shareOf(
    { key: 'namedPercent', about: `named within ${SECONDS} s`, target: { atLeast: 95 } },
    times.length,
    RUNS,
  );
  if (times.length > 0)
    figure({ key: 'namedSeconds', about: 'median time to that', unit: 's' }, median(times));
}
if (isChosen('balanced')) {
  tell(`${RUNS} balanced runs of four ranks, for ${SECONDS} s each`);
  const quiet = (await inTurns(isQuiet)).filter(Boolean);
  shareOf({ key: 'quietPercent', about: 'with no advisory', target: { atLeast: 99 } }, quiet.length, RUNS);
}
if (isChosen('cost')) {
  tell(`The sampler, with ${COST.ranks} real ranks`);
  await measureCost();
}
