/** What watching costs a real job. Each round runs it bare and under `watch`, in turns, since a machine's speed drifts. */
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { hpccOutput, prepareHpcc, prepareLammps } from '../support/applications.ts';
import type { Command } from '../support/command.ts';
import { countInstructions, INSTRUCTION_TARGETS } from '../support/counted-calls.ts';
import { untilWatcherOf } from '../support/front.ts';
import { compileCase, launch, mpich, openMpi, type Mpi } from '../support/mpi.ts';
import { figure, median, medianOf, tell, type Measure } from './figures.ts';
import { sandbox } from './sandbox.ts';
import { cpuMs } from './usage.ts';

const words = process.argv.slice(2).filter((word) => /^[a-z]/.test(word));
const isChosen = (name: string) => words.length === 0 || words.includes(name);
/** The tests let waiting ranks yield, which would hide the probe behind system calls. Extra certificates add 50 ms to any Node's start. */
const AS_IN_PRODUCTION = {
  OMPI_MCA_mpi_yield_when_idle: '0',
  OPENBLAS_NUM_THREADS: '1',
  NODE_EXTRA_CA_CERTS: undefined,
};

type Reading = (job: Command, startedAt: number) => Promise<number>;

async function read(command: string[], isWatched: boolean, reading: Reading): Promise<number> {
  const startedAt = performance.now();
  const job = isWatched
    ? sandbox.startWatch(command, [], AS_IN_PRODUCTION)
    : sandbox.start(command, AS_IN_PRODUCTION);
  const value = await reading(job, startedAt);
  if ((await job.exited) !== 0 || !(value > 0)) throw new Error(`${command.join(' ')} failed: ${job.stderr}`);
  if (isWatched && sandbox.report().watchedRanks === 0) throw new Error(`it was not watched: ${job.stderr}`);
  return value;
}

/** With a unit, the figure is what watching adds. Without, it is a ratio. */
async function compare(
  measure: Omit<Measure, 'key'>,
  rounds: number,
  command: () => string[],
  reading: Reading,
) {
  const pairs = [];
  for (let round = 0; round < rounds; round++) {
    const isWatchedFirst = round % 2 === 0;
    const [first, second] = [
      await read(command(), isWatchedFirst, reading),
      await read(command(), !isWatchedFirst, reading),
    ];
    pairs.push(isWatchedFirst ? { watched: first, bare: second } : { watched: second, bare: first });
  }
  medianOf(
    { key: measure.about, ...measure },
    pairs.map(({ watched, bare }) => (measure.unit ? watched - bare : watched / bare)),
  );
  tell(`    unwatched: ${median(pairs.map(({ bare }) => bare)).toPrecision(4)}`);
}

const printed =
  (pattern: RegExp): Reading =>
  (job) =>
    job.exited.then(() => Number(pattern.exec(job.stdout)?.[1]));
const untilOutput: Reading = (job, startedAt) =>
  once(job.child.stdout!, 'data').then(() => performance.now() - startedAt);

async function countCalls(mpi: Mpi): Promise<void> {
  const print = (counts: Record<string, number>, note: string, targets: Record<string, number> = {}) => {
    for (const [name, count] of Object.entries(counts)) {
      const [about, atMost] = [`${mpi.name}, ${name}${note}`, targets[name]];
      figure({ key: about, about, unit: 'instructions', ...(atMost && { target: { atMost } }) }, count);
    }
  };
  print(await countInstructions(sandbox, mpi), '', INSTRUCTION_TARGETS);
  print(await countInstructions(sandbox, mpi, { mode: 'threads' }), ', with threads');
  for (const ranks of [2, 32])
    print(
      await countInstructions(sandbox, mpi, { mode: 'communicators', ranks, jobs: 1 }),
      ` of ${ranks} ranks`,
    );
}

/** Each job gives the median of its rounds. Where its ranks and its memory happen to lie holds for all of those. */
async function timeMessages(mpi: Mpi, command: string[]): Promise<void> {
  const jobs = [];
  while (jobs.length < 11) {
    const { status, stdout, stderr, report } = await sandbox.watch(command, [], AS_IN_PRODUCTION);
    if (status !== 0 || report.watchedRanks === 0) throw new Error(`it failed or was not watched: ${stderr}`);
    const rounds = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' ').map(Number));
    const over = (value: (round: number[]) => number) => median(rounds.map(value));
    jobs.push({
      latency: over(([watched, direct]) => watched! / direct!),
      rate: over(([, , watched, direct]) => direct! / watched!),
      directLatency: over(([, direct]) => direct!),
      directMessage: over(([, , , direct]) => direct!),
    });
  }
  const named = (what: string) => ({ key: `${mpi.name}, ${what}`, about: `${mpi.name}, ${what}` });
  medianOf(
    { ...named('8 B latency'), target: { atMost: 1.08 } },
    jobs.map(({ latency }) => latency),
  );
  tell(`    direct: ${median(jobs.map(({ directLatency }) => directLatency)).toPrecision(3)} ns`);
  medianOf(
    { ...named('8 B rate'), target: { atLeast: 0.85 } },
    jobs.map(({ rate }) => rate),
  );
  tell(`    direct: ${median(jobs.map(({ directMessage }) => directMessage)).toPrecision(3)} ns a message`);
}

/** Until a job has run for half a second, which is two samples; and then over 4 s more. */
async function timeWatcher(mpi: Mpi): Promise<void> {
  const command = launch(mpi, 2, compileCase(mpi, 'ok_until_told.c', sandbox.folder));
  const stop = join(sandbox.folder, 'stop');
  const jobs = [];
  while (jobs.length < 11) {
    const job = sandbox.startWatch(command, [], AS_IN_PRODUCTION);
    await job.prints(/running/);
    await pause(500);
    const own = [job.child.pid!, await untilWatcherOf(sandbox, job.child.pid!)];
    const usedMs = () => own.reduce((sum, pid) => sum + cpuMs(pid), 0);
    const startMs = usedMs();
    await pause(4000);
    jobs.push({ startMs, share: (100 * (usedMs() - startMs)) / 4000 });
    writeFileSync(stop, '');
    await job.exited;
    rmSync(stop);
  }
  const named = (about: string, unit: string) => ({ key: about, about, unit });
  medianOf(
    { ...named("watch's processor time as a job starts", 'ms'), target: { atMost: 200 } },
    jobs.map(({ startMs }) => startMs),
  );
  medianOf(
    named("watch's share of a core after that", '%'),
    jobs.map(({ share }) => share),
  );
}

for (const mpi of [openMpi, mpich]) {
  const pinned = (file: string, ...more: string[]) =>
    launch(mpi, 2, '-bind-to', 'core', compileCase(mpi, file, sandbox.folder, ['-O2']), ...more);
  if (isChosen('calls')) await countCalls(mpi);
  if (isChosen('latency')) await timeMessages(mpi, pinned('timed_calls.c'));
  if (isChosen('job')) {
    const command = pinned('timed_job.c');
    const measure = { about: `${mpi.name}, a whole job's 8 B latency`, target: { atMost: 1.15 } };
    await compare(measure, 21, () => command, printed(/([\d.]+) ns/));
  }
  if (isChosen('start')) {
    const command = pinned('timed_job.c', 'only start');
    const measure = {
      about: `${mpi.name}, added until MPI_Init has returned`,
      unit: 'ms',
      target: { atMost: 300 },
    };
    await compare(measure, 11, () => command, untilOutput);
  }
}
if (isChosen('watch')) await timeWatcher(openMpi);

const target = { atMost: 1.02 };
if (isChosen('hpcc')) {
  const command = () => launch(openMpi, 2, ...prepareHpcc(sandbox.folder, { ranks: 2, order: 3200 }));
  await compare({ about: 'hpcc, the whole command', target }, 11, command, async (job, startedAt) => {
    await job.exited;
    return hpccOutput(sandbox.folder).includes('Success=1') ? (performance.now() - startedAt) / 1000 : NaN;
  });
}
if (isChosen('lammps')) {
  const command = () => launch(openMpi, 2, ...prepareLammps(sandbox.folder, 4000));
  await compare(
    { about: 'LAMMPS, its own loop time', target },
    21,
    command,
    printed(/Loop time of ([\d.]+)/),
  );
}
