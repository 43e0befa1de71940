/** Two users keep a cluster busy with correct jobs, under real Slurm, site agents and a hub. It needs root. */
import { parseArgs } from 'node:util';
import type { RunView } from '@rankwatch/core';
import type { User } from '../support/cluster.ts';
import { query } from '../support/fleet.ts';
import { hasEnded, Site, type Job } from '../support/site.ts';
import { until } from '../support/until.ts';
import { figure, median, medianOf, repeat, tell } from './figures.ts';
import { slopesOf, type Reading } from './slope.ts';
import { ONE_THREAD } from './soak-programs.ts';
import { writeScripts, type BatchScript } from './soak-site-jobs.ts';
import { rssMiB } from './usage.ts';

const { values } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '20' }, json: { type: 'boolean' } },
});
const durationMs = 60_000 * Number(values.minutes);
if (!(durationMs >= 60_000)) throw new Error('--minutes must be 1 or more');
const WARM_UP_SHARE = 0.25;
const READ_EVERY_MS = 1000;
const JOB_TIMEOUT_MS = 300_000;
const FLAT = { memory: { atMost: 0.5 }, descriptors: { atMost: 0.5 } };

const site = await Site.start({ config: 'site: { stall-after: 30s }', cpus: 32 });
const { cluster } = site;
const { applications, osu, endless } = writeScripts(cluster);

interface Submitted {
  script: BatchScript;
  user: User;
  job: Job;
}

async function submit(script: BatchScript, user: User, isWatched = true): Promise<Submitted> {
  const variables = Object.entries({ ...ONE_THREAD, ...(isWatched ? {} : { RANKWATCH: 'off' }) });
  const options = [`-N${script.nodes}`, `-n${script.ranks}`];
  const exported = `--export=ALL,${variables.map((each) => each.join('=')).join()}`;
  const job = await site.submit(`trap 'echo "status $?"' EXIT\n${script.text}`, [...options, exported], user);
  return { script, user, job };
}

async function resultOf({ script, job }: Submitted): Promise<string> {
  const [status] = await until(
    () => `${script.name} to end:\n${job.output()}`,
    () => /^status \d+$/m.exec(job.output()),
    JOB_TIMEOUT_MS,
  );
  return `${status}: ${job.output().match(script.result)?.join() ?? 'nothing'}`;
}

const unwatched = new Map<BatchScript, Promise<string>>();
const watched: Submitted[] = [];
const optedOut: Submitted[] = [];
let differences = 0;

async function runUnwatched(script: BatchScript, user: User): Promise<string> {
  const submitted = await submit(script, user, false);
  optedOut.push(submitted);
  const result = await resultOf(submitted);
  if (!result.startsWith(`status ${script.exitCode}:`) || result.endsWith('nothing'))
    throw new Error(`${script.name} does not run here even unwatched:\n${submitted.job.output()}`);
  return result;
}

async function compare(submitted: Submitted, expected: string): Promise<void> {
  watched.push(submitted);
  const result = await resultOf(submitted);
  if (result === expected) return;
  differences++;
  tell(`  ${submitted.script.name} gave ${result}, and not ${expected}:\n${submitted.job.output()}`);
}

/** Each user goes through the applications from another end, with one of OSU's short programs after each. */
const turns = { ada: 0, bob: applications.length };
async function keepBusy(user: User, endsAt: number): Promise<void> {
  while (Date.now() < endsAt) {
    const turn = turns[user]++;
    const scripts = turn % 2 === 0 ? applications : osu;
    const script = scripts[(turn >> 1) % scripts.length]!;
    if (!unwatched.has(script)) unwatched.set(script, runUnwatched(script, user));
    const expected = await unwatched.get(script)!;
    await compare(await submit(script, user), expected);
  }
}

/** One job lasts throughout, since what a live run holds could grow too. Afterwards the cluster is at rest. */
async function soakFor(ms: number, owner: User, whileBusy: () => void = () => {}): Promise<void> {
  const endsAt = Date.now() + ms;
  const long = await submit(endless, owner);
  await site.awaitOutput(long.job, /running/);
  const timer = setInterval(() => Date.now() < endsAt && whileBusy(), READ_EVERY_MS).unref();
  await Promise.all([keepBusy('ada', endsAt), keepBusy('bob', endsAt)]);
  clearInterval(timer);
  long.job.write('stop');
  await compare(long, 'status 0: done');
  await site.awaitRun(long.job, hasEnded);
  await until('every run to end', async () => {
    return (await query<RunView[]>(cluster, 'runs.list', { category: 'live' })).length === 0;
  });
}

/** Returns what is wrong with the hub's account of a job. */
function mistakeIn({ script, user }: Submitted, runs: RunView[]): string | undefined {
  const status = script.exitCode === 0 ? 'finished' : 'failed';
  const expected = `${user} ${status} ${script.exitCode}`;
  const found = runs.map((run) => `${run.owner} ${run.status} ${run.exitCode}`).join(', ');
  return found === expected ? undefined : `its runs are [${found}], and not [${expected}]`;
}

const isWhollyWatched = ({ ranks, steps }: BatchScript, run: RunView | undefined) =>
  run?.steps.length === steps &&
  run.steps.every(({ watchedRanks, outcome }) => watchedRanks === ranks && outcome === 'finished');

async function checkAccounts(): Promise<void> {
  const counts = { findings: 0, advised: 0, mistakes: 0, partly: 0 };
  for (const submitted of watched) {
    const { script, job } = submitted;
    const listed = await site.runsOf(job);
    const runs = await Promise.all(listed.map(({ id }) => query<RunView>(cluster, 'runs.get', { id })));
    const count = (key: keyof typeof counts, why: string) => {
      counts[key]++;
      tell(`  job ${job.id}, ${script.name}: ${why}`);
    };
    const mistake = mistakeIn(submitted, runs);
    if (mistake) count('mistakes', mistake);
    else if (!isWhollyWatched(script, runs[0])) count('partly', JSON.stringify(runs[0]?.steps));
    for (const { certainty, summary } of runs.flatMap(({ findings }) => findings))
      count('findings', `${certainty}: ${summary}`);
    counts.advised += Number(runs.some(({ advisories }) => advisories.length > 0));
  }
  for (const { job } of optedOut) counts.mistakes += (await site.runsOf(job)).length;

  const none = { atMost: 0 };
  figure({ key: 'programs', about: 'batch scripts' }, unwatched.size + 1);
  figure({ key: 'jobs', about: 'watched jobs' }, watched.length);
  figure({ key: 'unwatchedJobs', about: 'jobs with RANKWATCH=off, for their results' }, optedOut.length);
  figure({ key: 'findings', about: 'findings, also withdrawn ones', target: none }, counts.findings);
  figure({ key: 'advised', about: 'jobs with an advisory, on these shared processors' }, counts.advised);
  figure(
    { key: 'mistakes', about: 'jobs with a wrong run, owner or outcome', target: none },
    counts.mistakes,
  );
  figure({ key: 'partly', about: 'jobs with a step that was not seen whole', target: none }, counts.partly);
  figure({ key: 'differences', about: 'results that differ from the unwatched', target: none }, differences);
}

/** Inspectors come and go with their users' jobs. The one of the job that lasts throughout stays, and is the oldest. */
function findParts() {
  const onNodes = cluster.nodes.map((host) => site.agentProcesses(host));
  const nth = (index: number) => onNodes.map((pids) => pids[index]).filter((pid) => pid !== undefined);
  return {
    hub: cluster.processes(/^\S*node .*rankwatch\.js hub/, 'head'),
    agent: nth(0),
    helper: nth(1),
    inspector: nth(2),
  };
}

const mean = (pids: number[], of: (pid: number) => number) =>
  pids.reduce((sum, pid) => sum + of(pid), 0) / pids.length;
const countDescriptors = (pid: number) => cluster.descriptorsOf(pid).length;

/** The fewest of a few looks, since a hub that is at rest still runs squeue, and an agent reads /proc. */
async function descriptorsAtRest(): Promise<number> {
  await until('the agents to let go of every rank', () =>
    cluster.nodes.every((host) => site.leftOn(host).length === 0),
  );
  const pids = Object.values(findParts()).flat();
  const looks: number[][] = [];
  await until('some looks', () => looks.push(pids.map(countDescriptors)) === 40);
  return repeat(pids.length, (index) => Math.min(...looks.map((look) => look[index]!))).reduce(
    (a, b) => a + b,
  );
}

try {
  await soakFor(durationMs * WARM_UP_SHARE, 'ada');
  const descriptorsBefore = await descriptorsAtRest();

  let series: { name: string; pids: number[]; memory: Reading[]; descriptors: Reading[] }[] | undefined;
  await soakFor(durationMs * (1 - WARM_UP_SHARE), 'bob', () => {
    series ??= Object.entries(findParts()).map(([name, pids]) => ({
      name,
      pids,
      memory: [],
      descriptors: [],
    }));
    for (const { pids, memory, descriptors } of series) {
      memory.push({ atMs: performance.now(), value: mean(pids, rssMiB) });
      descriptors.push({ atMs: performance.now(), value: mean(pids, countDescriptors) });
    }
  });
  const descriptorsAfter = await descriptorsAtRest();

  await checkAccounts();
  for (const { name, memory, descriptors } of series ?? []) {
    figure(
      { key: `${name}MiB`, about: `${name}: resident memory`, unit: 'MiB' },
      median(memory.map(({ value }) => value)),
    );
    medianOf(
      { key: `${name}MiBSlope`, about: '  its growth', unit: 'MiB a minute', target: FLAT.memory },
      slopesOf(memory),
    );
    medianOf(
      {
        key: `${name}DescriptorSlope`,
        about: '  growth of descriptors',
        unit: 'a minute',
        target: FLAT.descriptors,
      },
      slopesOf(descriptors),
    );
  }
  figure(
    {
      key: 'descriptorsLeft',
      about: 'descriptors at rest, beyond those after the warm-up',
      target: { atMost: 0 },
    },
    descriptorsAfter - descriptorsBefore,
  );
} finally {
  await cluster.close();
}
