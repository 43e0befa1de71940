/** Calls that run something. Their answers must keep their types, and the values that a script would act on. */
import type { Call, Scenario } from '../calls.ts';
import {
  command,
  fresh,
  interrupt,
  MPIRUN,
  mutation,
  posted,
  query,
  QUICK,
  SIGN_IN_LINK,
  start,
} from './shorthand.ts';
import type { Stored } from './stored-data.ts';

const under = (place: string, ...fields: string[]) => fresh(...fields.map((field) => `${place}.${field}`));
const OUTCOME = ['schemaVersion', 'outcome', 'exitCode', 'worldSize', 'watchedRanks'];
const FINDING = ['kind', 'layer', 'certainty', 'status', 'culprits'].map((field) => `findings.0.${field}`);
const RESULT = ['schemaVersion', 'benchmark', 'unit', 'outcome', 'transport', 'spec', 'rows.0.sizeBytes'];

function withoutHub(): Scenario {
  const report = (...fields: string[]) => ({ file: 'report.json', ...under('file', ...fields) });
  const mpiBench = `bench barrier --engine mpi ${QUICK}`;
  const calls = [
    command(
      `watch --abort-on proven --stall-after 2m --report report.json -- ${MPIRUN} 4 ./tag_mismatch`,
      report(...OUTCOME, ...FINDING, 'endedBy', 'verdict.tone'),
    ),
    command(['watch', '--report', 'report.json', '--', 'sh', '-c', 'echo out; exit 7'], {
      file: 'report.json',
      ...fresh('stdout', ...OUTCOME.map((field) => `file.${field}`)),
    }),
    command(['watch', '--', 'sh', '-c', 'ls -A "$RANKWATCH_DIR" | grep -q . && kill -TERM $$'], {
      env: { RANKWATCH_DIR: '{{folder}}/segments' },
    }),
    command('watch -- ./no-such-program'),
    command('watch -- ./nightly.yaml'),
    command('watch --abort-on sometimes -- true'),
    command(
      'drill size-boundary --abort-on any --no-fault --stall-after 2m --report report.json',
      report(...OUTCOME),
    ),
    command(
      `bench bandwidth --transport tcp --sizes 8,1K:2K --validate ${QUICK} --json`,
      under('stdout', ...RESULT),
    ),
    command(
      `bench pairs --sizes 1K ${QUICK} --min-bandwidth 9000GB/s --json`,
      under('stdout', ...RESULT, 'hostProblems.0.kind'),
    ),
    command(mpiBench, { env: { RANKWATCH_MPICC: '/no/such/mpicc' } }),
    command(mpiBench, { env: { RANKWATCH_MPIRUN: '/no/such/mpirun' } }),
  ];
  return { title: 'jobs and benchmarks give the same statuses and JSON', cases: ['tag_mismatch.c'], calls };
}

/** Ten runs at one level, and four that are twice as slow. */
function importSlowdown(): Call[] {
  return Array.from({ length: 14 }, (_, day) => {
    const value = (day < 10 ? 10 : 20) + day / 100;
    const series = { table: 'latency', unit: 'us', rows: [{ sizeBytes: 8, value, values: [value] }] };
    const at = Date.UTC(2025, 0, 1 + day);
    const input = { name: 'pushed', digest: `day-${day}`, at, tool: 'osu', series, isLast: true };
    return mutation('sweeps.import', input, under('data', 'trigger', 'status', 'startedAt'));
  });
}

function withFleet({ tokens }: Stored): Scenario {
  const hung = { id: '{{hung.data.id}}' };
  const hasEnded = (id: string, status: string) =>
    query('runs.get', { id }, { until: { 'data.status': status }, ...under('data', 'endedBy') });
  const endless = { text: 'name: endless\ncommand: [sleep, 1d]\nhosts: node02\n' };
  const hasBeenCancelled = query(
    'sweeps.run',
    { name: 'endless' },
    { until: { 'data.status': 'cancelled' }, ...fresh() },
  );
  const calls = [
    start('hub', 'up --port 0 --no-open', SIGN_IN_LINK, { env: { RANKWATCH_WEBHOOK: '{{webhook}}' } }),
    // Its next time may have passed by now.
    mutation('sweeps.pause', { name: 'nightly', isPaused: true }),
    start('agent', 'agent --hub {{hub.url}} --name node02 --allow-commands', /http:/, {
      env: { RANKWATCH_TOKEN: tokens['agent']! },
    }),
    // With a revoked token, the status is that of a problem on any machine.
    command('doctor --json --hub {{hub.url}}', {
      env: { RANKWATCH_TOKEN: tokens['revoked']! },
      ...under('stdout', 'schemaVersion', 'ok'),
    }),
    mutation(
      'jobs.launch',
      { command: `${MPIRUN} 4 ./tag_mismatch`.split(' '), hosts: ['node02'], directory: '{{folder}}' },
      { name: 'hung', until: { status: 200 }, ...fresh() },
    ),
    query('runs.report', hung, {
      until: { 'data.findings.0.certainty': 'proven' },
      ...under('data', ...OUTCOME, ...FINDING),
    }),
    query('agents.list', undefined, fresh()),
    query('fleet.get', undefined, fresh()),
    query('bench.hosts', undefined, fresh()),
    posted('stall'),
    mutation('stacks.take', { ...hung, ranks: [1] }),
    query('stacks.get', hung, { until: { 'data.isPending': false }, ...fresh() }),
    query('runs.rank', { ...hung, rank: 2 }, { name: 'rank', ...fresh() }),
    command('attach {{rank.data.row.pid}} --json', under('stdout', 'worldSize')),
    command(`runs stop ${hung.id} --json`, under('stdout', 'stopping')),
    hasEnded(hung.id, 'aborted'),
    command(
      ['launch', '--hosts', 'node02', '--json', '--', 'sh', '-c', 'exit 3'],
      under('stdout', ...OUTCOME),
    ),
    command('launch --hosts node02 --detach --json -- sleep 1d', { name: 'asleep', ...fresh() }),
    mutation('runs.stop', { id: '{{asleep.stdout.id}}' }, { until: { status: 200 } }),
    mutation(
      'bench.launch',
      { benchmark: 'barrier', hosts: ['node02'], iterations: 5, warmup: 0 },
      { name: 'barrier', ...fresh() },
    ),
    query(
      'bench.result',
      { id: '{{barrier.data.id}}' },
      { until: { 'data.outcome': 'finished' }, ...under('data', ...RESULT) },
    ),
    command('sweep run script.json --json', under('stdout', 'schemaVersion', 'status', 'failingCells')),
    posted('sweep-failure'),
    mutation('sweeps.start', endless, under('data', 'sweep', 'trigger')),
    mutation('sweeps.cancel', { name: 'endless' }),
    hasBeenCancelled,
    mutation('sweeps.start', { name: 'endless' }, under('data', 'sweep', 'trigger')),
    command('sweep cancel endless --json'),
    hasBeenCancelled,
    ...importSlowdown(),
    posted('regression'),
    mutation('sweeps.accept', { name: 'pushed' }),
    interrupt('agent'),
    interrupt('hub'),
  ];
  return { title: 'a fleet launches, stops and alerts as it did', cases: ['tag_mismatch.c'], calls };
}

export function liveScenarios(stored: Stored): Scenario[] {
  return [withFleet(stored), withoutHub()];
}
