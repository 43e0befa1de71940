/** Real programs in turn, oversubscribed, beside one that never rests. All report to one hub. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Report } from '@rankwatch/core';
import { hpccOutput, prepareHpcc, prepareLammps } from '../support/applications.ts';
import { untilWatcherOf } from '../support/front.ts';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { figure, median, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';
import { mpi4pyCommand, ONE_THREAD, osuCommands, RESULTS } from './soak-programs.ts';
import { commandOf, rssMiB } from './usage.ts';

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '20' }, json: { type: 'boolean' } },
});
const endsAt = Date.now() + 60_000 * Number(values.minutes);
const { folder } = sandbox;

interface Program {
  name: string;
  command: () => string[];
  /** What of its output is the same in every run. */
  result: (stdout: string) => string[] | null;
}

const osuPrograms = osuCommands.map(({ name, words }): Program => ({
  name,
  command: () => words,
  result: (stdout) => stdout.match(RESULTS.osu),
}));
const applications: Program[] = [
  {
    name: 'hpcc',
    command: () => launch(openMpi, 4, ...prepareHpcc(folder, { order: 300 })),
    result: () => hpccOutput(folder).match(RESULTS.hpcc),
  },
  {
    name: 'LAMMPS',
    command: () => launch(openMpi, 4, ...prepareLammps(folder, 500)),
    result: (stdout) => stdout.match(RESULTS.lammps),
  },
  {
    name: 'mpi4py',
    command: () => launch(openMpi, 4, ...mpi4pyCommand),
    result: (stdout) => stdout.match(RESULTS.mpi4py),
  },
];

const hub = await sandbox.up();
const churn = compileCase(openMpi, 'ok_churn.c', folder, ['-O2']);
const churnReport = join(folder, 'churn.json');
const watchChurn = [
  ...builtCommand,
  'watch',
  '--capture-output',
  '--report',
  churnReport,
  '--',
  ...launch(openMpi, 3, churn, 'on'),
];
const churning = sandbox.start(['sh', '-c', 'exec "$@" >/dev/null', 'sh', ...watchChurn]);
await churning.prints(/^sum/m);

const processes = {
  Probe: sandbox.processes().find((pid) => commandOf(pid) === `${churn} on`)!,
  Agent: await untilWatcherOf(sandbox, churning.child.pid!),
  Hub: hub.command.child.pid!,
};
const memory = Object.entries(processes).map(([name, pid]) => ({ name, pid, readings: [] as number[] }));
const timer = setInterval(() => memory.forEach(({ pid, readings }) => readings.push(rssMiB(pid))), 2000);

const unwatched = new Map<Program, string>();
const reports: Report[] = [];
let differences = 0;
async function compare(program: Program): Promise<void> {
  const { name, command, result } = program;
  const outcome = (status: number | null, stdout: string) =>
    `status ${status}: ${result(stdout)?.join() ?? 'nothing'}`;
  if (!unwatched.has(program)) {
    const bare = sandbox.start(['timeout', '2m', ...command()], ONE_THREAD);
    unwatched.set(program, outcome(await bare.exited, bare.stdout));
  }
  if (!/^status 0: (?!nothing)/.test(unwatched.get(program)!))
    return tell(`  ${name} does not run here even unwatched`);
  const { status, stdout, report } = await sandbox.watch(
    command(),
    ['--stall-after', '30s', '--abort-on', 'any'],
    ONE_THREAD,
  );
  reports.push(report);
  if (outcome(status, stdout) === unwatched.get(program) && report.watchedRanks > 0) return;
  differences++;
  tell(
    `  ${name} gave ${outcome(status, stdout)} on ${report.watchedRanks} watched ranks, and unwatched ${unwatched.get(program)}`,
  );
}

for (let turn = 0; Date.now() < endsAt; turn++) {
  if (turn % 3 === 0) await compare(applications[(turn / 3) % applications.length]!);
  await compare(osuPrograms[turn % osuPrograms.length]!);
}
clearInterval(timer);
writeFileSync(join(folder, 'stop'), '');
const sums = churning.stderr.match(/^sum \d+$/gm)!;
differences += Number((await churning.exited) !== 0) + new Set(sums).size - 1;
reports.push(sandbox.report(churnReport));

const findings = reports.flatMap((report) => report.findings);
for (const { certainty, summary } of findings) tell(`  ${certainty}: ${summary}`);
figure({ key: 'programs', about: 'programs' }, unwatched.size + 1);
figure({ key: 'jobs', about: 'watched jobs' }, reports.length);
figure(
  { key: 'churnRounds', about: 'rounds of a million requests and 10,000 communicators' },
  Math.floor(sums.length / 3),
);
figure(
  { key: 'falseProofs', about: 'proofs', target: { atMost: 0 } },
  findings.filter(({ certainty }) => certainty === 'proven').length,
);
figure(
  { key: 'suspicions', about: 'suspicions' },
  findings.filter(({ certainty }) => certainty === 'suspected').length,
);
figure(
  { key: 'differences', about: 'results that differ from the unwatched', target: { atMost: 0 } },
  differences,
);
for (const { name, readings } of memory) {
  for (const quarter of [1, 2, 3, 4]) {
    const some = readings.slice((readings.length * (quarter - 1)) / 4, (readings.length * quarter) / 4);
    figure(
      {
        key: `rss${name}Quarter${quarter}MiB`,
        about: `${name === 'Probe' ? 'a rank with its probe' : name.toLowerCase()}, median of quarter ${quarter}`,
        unit: 'MiB',
      },
      median(some),
    );
  }
}
process.exit();
