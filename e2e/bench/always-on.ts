/** What site mode costs jobs and nodes, on the cluster of e2e/beds with real Slurm. It needs root. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { prepareLammps } from '../support/applications.ts';
import { casesFolder, openMpi } from '../support/mpi.ts';
import { INSTALLATION, isProven, isRunning, Site } from '../support/site.ts';
import { figure, median, medianOf, tell } from './figures.ts';
import { peakRssMiB, pssMiB } from './usage.ts';

const JOBS = 4;
const RANKS_PER_JOB = 32;
const WINDOWS = 6;
/** Long enough to hold the garbage collector's pauses. */
const WINDOW_MS = 30_000;
const SETTLE_MS = 20_000;
const PROLOG = `${INSTALLATION}/deploy/slurm/task-prolog`;

const words = process.argv.slice(2).filter((word) => /^[a-z]/.test(word));
const isChosen = (name: string) => words.length === 0 || words.includes(name);

const site = await Site.start({ config: '', agentsOn: ['n1'], cpus: JOBS * RANKS_PER_JOB });
const { cluster } = site;
const rowsOf = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));

async function timeStarts(): Promise<void> {
  tell(`Starts, with a limit of ${cluster.asRoot('n1', 'sh', '-c', 'ulimit -Hn').trim()} open files`);
  const timer = join(cluster.home, 'timed_starts');
  execFileSync('cc', ['-O2', join(casesFolder, 'site/timed_starts.c'), '-o', timer]);
  const inTask = async (program: string) =>
    rowsOf(await cluster.run('head', ['srun', '-wn1', timer, '1001', program]));
  medianOf(
    {
      key: 'processStartMs',
      about: 'added to a process that is not MPI',
      unit: 'ms',
      target: { atMost: 0.2 },
    },
    (await inTask('/bin/true')).map(([watched, bare]) => (watched! - bare!) / 1000),
  );
  medianOf(
    { key: 'prologMs', about: 'the task prolog, by itself', unit: 'ms', target: { atMost: 5 } },
    (await inTask(PROLOG)).map(([watched]) => watched! / 1000),
  );

  // Slurm runs a user's task prolog as it does the site's, so this is the whole of one more.
  const timed = (option: string) =>
    `a=$EPOCHREALTIME; srun ${option} /bin/true; printf '%s %s ' $a $EPOCHREALTIME`;
  const options = [`--task-prolog=${PROLOG}`, '--task-prolog=/bin/true', ''];
  const script = `for _ in $(seq 101); do ${options.map(timed).join('; ')}; echo; done`;
  const steps = rowsOf(await cluster.run('head', ['salloc', '-wn1', 'bash', '-c', script]));
  const addedBy = (option: number) =>
    steps.map((at) => 1000 * (at[2 * option + 1]! - at[2 * option]! - (at[5]! - at[4]!)));
  medianOf(
    { key: 'taskStartMs', about: "added to a task's start, through srun", unit: 'ms', target: { atMost: 5 } },
    addedBy(0),
  );
  medianOf(
    { key: 'emptyPrologMs', about: 'the same for a prolog that does nothing', unit: 'ms' },
    addedBy(1),
  );
}

function runningMs(pids: number[]): number {
  const threads = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((tid) => `/proc/${pid}/task/${tid}`),
  );
  return threads.reduce(
    (sum, thread) => sum + Number.parseInt(readFileSync(`${thread}/schedstat`, 'utf8')) / 1e6,
    0,
  );
}

async function measureLoad(phase: 'Busy' | 'Stuck'): Promise<void> {
  await pause(SETTLE_MS);
  const pids = site.agentProcesses('n1');
  const loads = [];
  for (let window = 0; window < WINDOWS; window++) {
    const [before, startedAt] = [runningMs(pids), performance.now()];
    await pause(WINDOW_MS);
    loads.push((100 * (runningMs(pids) - before)) / (performance.now() - startedAt));
  }
  const about = `load while the ranks are ${phase.toLowerCase()}`;
  // The agent has 1, and its time sampler another.
  medianOf({ key: `agent${phase}Percent`, about, unit: '% of a core', target: { atMost: 2 } }, loads);
}

async function measureAgent(): Promise<void> {
  tell(
    `One site agent, with its helper, and ${JOBS * RANKS_PER_JOB} real ranks in ${JOBS} jobs of two users`,
  );
  // On a real host the ranks have cores of their own, and cannot starve the agent.
  const script = `OMPI_MCA_btl=self,vader srun --mpi=pmix chrt --idle 0 ${cluster.compile(openMpi, 'ring_when_told.c')}`;
  const jobs = [];
  while (jobs.length < JOBS) {
    const job = await site.submit(
      script,
      ['-wn1', `-n${RANKS_PER_JOB}`],
      jobs.length % 2 === 0 ? 'ada' : 'bob',
    );
    await site.awaitOutput(job, /running/);
    await site.awaitRun(job, (run) => isRunning(run) && run.watchedRanks === RANKS_PER_JOB);
    jobs.push(job);
  }
  await measureLoad('Busy');
  for (const job of jobs) job.write('hang');
  for (const job of jobs) await site.awaitRun(job, isProven);
  // Until the stall limit has passed, and the stacks have been taken.
  await pause(45_000);
  await measureLoad('Stuck');

  const [agent, ...others] = site.agentProcesses('n1');
  const memory = others.reduce((sum, pid) => sum + pssMiB(pid), peakRssMiB(agent!));
  figure({ key: 'agentMiB', about: 'peak memory', unit: 'MiB', target: { atMost: 100 } }, memory);
  const inJobs = new Set(cluster.asRoot('n1', 'scontrol', 'listpids').match(/^\d+/gm));
  const insidePid = (pid: number) =>
    /^NSpid:.*\s(\d+)$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]!;
  figure(
    {
      key: 'agentProcessesInJobs',
      about: "of its processes, those that Slurm counts as a job's",
      target: { atMost: 0 },
    },
    [agent!, ...others].filter((pid) => inJobs.has(insidePid(pid))).length,
  );
  for (const job of jobs) site.cancel(job);
}

async function timeLammps(): Promise<void> {
  tell('Whole jobs');
  const command = prepareLammps(cluster.home, 4000);
  const env = { OMPI_MCA_mpi_yield_when_idle: '0', OMPI_MCA_btl: 'self,vader', OPENBLAS_NUM_THREADS: '1' };
  const loopTime = async (RANKWATCH: string) =>
    Number(
      /Loop time of ([\d.]+)/.exec(
        await cluster.run('head', ['srun', '-wn1', '-n2', '--mpi=pmix', ...command], { ...env, RANKWATCH }),
      )?.[1],
    );
  const pairs = [];
  for (let round = 0; round < 31; round++) {
    const [first, second] = [
      await loopTime(round % 2 ? 'on' : 'off'),
      await loopTime(round % 2 ? 'off' : 'on'),
    ];
    pairs.push(round % 2 ? { watched: first, bare: second } : { watched: second, bare: first });
  }
  const runs = JSON.parse(await site.asOperator(['runs', 'list', '--search', 'lmp', '--json'])) as {
    watchedRanks: number;
  }[];
  if (runs.filter(({ watchedRanks }) => watchedRanks === 2).length !== pairs.length)
    throw new Error('not every other job was watched');
  medianOf(
    { key: 'lammps', about: 'LAMMPS, its own loop time', target: { atMost: 1.01 } },
    pairs.map(({ watched, bare }) => watched / bare),
  );
  tell(`    unwatched: ${median(pairs.map(({ bare }) => bare)).toPrecision(4)}`);
}

try {
  if (isChosen('start')) await timeStarts();
  if (isChosen('agent')) await measureAgent();
  if (isChosen('lammps')) await timeLammps();
} finally {
  await cluster.close();
}
