/** What time readings cost a hub, from the frame to the log's entry. No rank is real, and the clock is simulated. */
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import {
  applyEvent,
  bytesOfRun,
  decodeAgentMessage,
  encodeMessage,
  mean,
  type Advice,
} from '@rankwatch/core';
import { ScriptedStep, stepInfo, TimedHost } from '@rankwatch/core/testing';
import { StepTimer } from '../../packages/coordinator/src/run/step-timer.ts';
import { figure, medianOf, repeat, tell, timeMs } from './figures.ts';

const READ_EVERY_MS = 10_000;
const TICK_MS = 250;
const { values, positionals } = parseArgs({
  options: { share: { type: 'string', default: '1' }, json: { type: 'boolean' } },
  allowPositionals: true,
});
const SHARE = Number(values.share);
const wants = (word: string): boolean => positionals.length === 0 || positionals.includes(word);

setFlagsFromString('--expose-gc');
const collect: () => void = runInNewContext('gc');

function heldMB(): number {
  repeat(2, collect);
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** Of all threads, so that the collector's time counts. */
function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The clock also counts other processes, and the processor time the collector's other threads. */
function heldUpMs(work: () => unknown): number {
  let byClock = 0;
  const byProcessor = cpuMs(() => (byClock = timeMs(work)));
  return Math.min(byClock, byProcessor);
}

/** A round of sums may come with only every second round of readings. */
const pairsOf = <Item>(rounds: Item[]): Item[][] =>
  repeat(rounds.length / 2, (index) => rounds.slice(2 * index, 2 * index + 2));

let seed = 1;

/** Its ranks are useful for 60% of the time, and the slow one for 90%. */
function createJob(hostCount: number, ranksPerHost: number, slowRank?: number) {
  const script = new ScriptedStep(1).advance();
  Object.assign(script.run, { meta: { ...script.run.meta, stallAfterMs: 60_000 } });
  const { run } = script;
  const { summary } = script.rank(0);
  const id = '1';
  applyEvent(run, { type: 'step', step: stepInfo(hostCount * ranksPerHost, { id }) });
  const step = run.steps.get(id)!;
  const hosts = repeat(hostCount, (index) => {
    const host = `node${index}`;
    const ranks = repeat(ranksPerHost, (each) => index * ranksPerHost + each);
    applyEvent(run, { type: 'host', host, clockMs: 0, silent: false, machine: null });
    for (const rank of ranks) step.ranks.set({ ...summary, rank }, run.hostsByName.get(host)!.index);
    return { host, time: new TimedHost(ranks, seed++) };
  });
  let advice: Advice[] = [];
  const timer = new StepTimer(step, {
    apply: (event) => applyEvent(run, event),
    advise: (all) => (advice = all),
  });
  const usefulOf = (rank: number): number => (rank === slowRank ? 0.9 : 0.6);
  let clockMs = 0;
  return {
    run,
    step,
    timer,
    isRight: () => advice.flatMap(({ culprits }) => culprits).join() === `${slowRank ?? ''}`,
    /** Lets the agents go, so that what stays is the hub's. */
    dropAgents: () => void (hosts.length = 0),
    frames: (): [host: string, frame: string][] => {
      step.history = [{ ...script.step.history[0]!, atMs: (clockMs += READ_EVERY_MS) }];
      return hosts.map(({ host, time }) => [
        host,
        encodeMessage({
          type: 'time',
          run: run.meta.id,
          step: id,
          reading: time.read(READ_EVERY_MS, usefulOf),
        }),
      ]);
    },
    take: ([host, frame]: [string, string]): void => {
      const message = decodeAgentMessage(JSON.parse(frame), 'the message');
      if (message?.type === 'time') timer.take(host, message.reading);
    },
  };
}

function measureSite(): void {
  // A tenth of the site, since each job costs the same however many there are.
  const [jobCount, scale] = [Math.ceil(200 * SHARE), 2000 / Math.ceil(200 * SHARE)];
  tell(`${jobCount} simulated jobs of 5 hosts and 320 ranks, a tenth with a slow rank, scaled to 2,000 jobs`);
  const jobs = repeat(jobCount, (index) => createJob(5, 64, index % 10 === 0 ? 77 : undefined));
  const frameBytes: number[] = [];
  const percents = repeat(220, () => {
    const frames = jobs.map((job) => job.frames());
    frameBytes.push(frames.at(-1)?.[0]?.[1].length ?? NaN);
    const ms = cpuMs(() =>
      jobs.forEach((job, index) => {
        frames[index]?.forEach(job.take);
        for (let left = READ_EVERY_MS; left > 0; left -= TICK_MS) job.timer.tick(TICK_MS, true);
      }),
    );
    return (100 * scale * ms) / READ_EVERY_MS;
  });
  medianOf(
    { key: 'siteCpu', about: 'of a core, after half an hour', unit: '%', target: { atMost: 10 } },
    pairsOf(percents.slice(180)).map(mean),
  );
  medianOf(
    { key: 'hostBytes', about: 'from a healthy host', unit: 'B/s', target: { atMost: 300 } },
    frameBytes.slice(180).map((bytes) => (1000 * bytes) / READ_EVERY_MS),
  );
  figure(
    { key: 'siteWrong', about: 'jobs with a wrong or missing advisory', target: { atMost: 0 } },
    jobs.filter((job) => !job.isRight()).length,
  );

  const estimateMB = () => jobs.reduce((sum, { run }) => sum + bytesOfRun(run), 0) / 1e6;
  for (const job of jobs) job.dropAgents();
  const steps = jobs.map(({ run, step }) => ({ run, step }));
  const [all, estimated] = [heldMB(), estimateMB()];
  for (const { step } of steps) Object.assign(step, { time: [], timeTotal: null });
  const withoutLog = heldMB();
  jobs.length = 0;
  const withoutPeriods = heldMB();
  figure(
    { key: 'periodsMB', about: "the hosts' last 10 minutes", unit: 'MB' },
    scale * (withoutLog - withoutPeriods),
  );
  figure(
    { key: 'entriesMB', about: "96 entries a step, and the whole step's figures", unit: 'MB' },
    scale * (all - withoutLog),
  );
  figure(
    { key: 'estimateMB', about: 'what the quotas count for these runs', unit: 'MB' },
    (2000 / steps.length) * estimated,
  );
}

function measureStep(): void {
  const hostCount = Math.ceil(7813 * SHARE);
  tell(`A simulated step of ${(hostCount * 128).toLocaleString('en')} ranks, one of them slow, for 200 s`);
  const job = createJob(hostCount, 128, 77);
  const rounds = repeat(20, () => {
    const frames = job.frames();
    const ticks: number[] = [];
    const ms = cpuMs(() => {
      frames.forEach(job.take);
      for (let left = READ_EVERY_MS; left > 0; left -= TICK_MS)
        ticks.push(heldUpMs(() => job.timer.tick(TICK_MS, true)));
    });
    return { ms, longestMs: Math.max(...ticks) };
  }).slice(4);
  const pairs = pairsOf(rounds);
  medianOf(
    { key: 'stepCpu', about: 'of a core', unit: '%' },
    pairs.map((pair) => (100 * mean(pair.map(({ ms }) => ms))) / READ_EVERY_MS),
  );
  medianOf(
    { key: 'stepPieceMs', about: "a round's longest tick", unit: 'ms', target: { atMost: 50 } },
    pairs.map((pair) => Math.max(...pair.map(({ longestMs }) => longestMs))),
  );
  const isTimed = job.isRight() && job.step.timeTotal?.efficiency;
  figure(
    { key: 'stepWrong', about: 'missing figures, or a wrong advisory', target: { atMost: 0 } },
    isTimed ? 0 : 1,
  );
}

if (wants('site')) measureSite();
if (wants('step')) measureStep();
