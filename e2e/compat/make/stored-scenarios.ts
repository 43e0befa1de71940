/** Calls that read or change what the release stored. Nearly all of their answers must stay the same, value for value. */
import type { Call, Scenario } from '../calls.ts';
import {
  command,
  fresh,
  get,
  HUB_URL,
  interrupt,
  mutation,
  query,
  SIGN_IN_LINK,
  start,
  subscription,
} from './shorthand.ts';
import { OSU_FILE, RECORDINGS, SWEEP_FILES, type Stored } from './stored-data.ts';

const startHub = start('hub', 'hub --port 0', HUB_URL);
const SWEEPS = ['nightly', 'boundary', 'script', 'slower', 'accepted'];

/** Everything that can be seen of one run. */
function readRun({ id, worldSize }: Stored['runs'][string], server = 'hub'): Call[] {
  const ranks = Array.from({ length: worldSize }, (_, rank) => rank);
  const views = ['timeline', 'queues', 'waits', 'callbacks', 'settings', 'connections'];
  return [
    ...['runs.get', 'runs.report', 'runs.output', 'jobs.get'].map((name) => query(name, { id })),
    query('stacks.get', { id, isWhole: true }),
    query('runs.ranks', { id, ranks }),
    ...ranks.map((rank) => query('runs.rank', { id, rank })),
    query('runs.get', { id, atMs: 1000 }),
    ...views.map((view) => subscription(`views.${view}`, { id })),
  ].map((call) => ({ ...call, server }));
}

function storedRuns({ runs, tokens }: Stored): Scenario {
  const idOf = (name: string) => ({ id: runs[name]!.id });
  const split = idOf('split');
  const calls = [
    startHub,
    query('runs.list', { search: 'coll_mismatch' }, { until: { 'data.0.id': idOf('inbox').id } }),
    query('runs.list'),
    query('runs.list', { limit: 2, search: 'reduction' }),
    query('runs.list', { category: 'failed', before: 4_000_000_000_000 }),
    query('runs.list', { isMine: true }, { token: tokens['user']! }),
    ...Object.values(runs).flatMap((run) => readRun(run)),
    ...['latency', 'pairs', 'drill', 'split'].map((name) => query('bench.result', idOf(name))),
    query('runs.examples', undefined, fresh()),
    ...['runs.markdown', 'runs.trace', 'runs.recording'].map((name) => query(name, split, fresh())),
    subscription('runs.followList', { limit: 3 }),
    subscription('runs.follow', split),
    subscription('runs.followOutput', idOf('crash')),
    subscription('runs.followRanks', { ...split, ranks: [1, 3] }),
    subscription('runs.followRank', { ...split, rank: 3 }),
    subscription('stacks.follow', split),
    subscription('bench.follow', idOf('latency')),
    subscription('views.handshake', { ...idOf('drill'), pair: [0, 2] }),
    query('runs.get', { id: 'nosuchrun0' }),
    query('runs.get', split, { token: tokens['user']! }),
    query('runs.list', { limit: 0 }),
    mutation('runs.stop', split),
    command(`runs show ${split.id} --json`),
    command(`runs stacks ${split.id} --ranks 1,3 --full --json`),
    command('runs list --json --hub {{hub.url}}', { env: { RANKWATCH_TOKEN: tokens['user']! } }),
    command(`runs export ${split.id} -o again.rankwatch --json`),
    command('open again.rankwatch --json'),
    // Saving a run again must lose nothing of it.
    mutation('runs.note', { ...idOf('deadlock'), text: 'Still so.' }),
    interrupt('hub'),
    startHub,
    query('runs.report', idOf('deadlock')),
    query('runs.rank', { ...idOf('deadlock'), rank: 1 }),
    query('runs.get', idOf('deadlock'), fresh('data.notes.0.text', 'data.findings')),
  ];
  return { title: 'stored runs open whole', cases: [], calls };
}

function storedSweeps(): Scenario {
  const calls = [
    // With no hub, nothing starts on its schedule, whatever the date is by now.
    command('sweep list --json'),
    command('sweep pause nightly --json'),
    startHub,
    query('sweeps.list'),
    subscription('sweeps.followList'),
    ...[...SWEEPS, 'cluster'].map((name) => query('sweeps.file', { name })),
    ...SWEEPS.flatMap((name) => [
      query('sweeps.run', { name }),
      query('sweeps.result', { name }),
      subscription('sweeps.follow', { name }, { name }),
    ]),
    query('sweeps.result', { name: 'nightly', run: '{{nightly.data.runs.1.id}}' }),
    ...['nightly', 'slower', 'accepted'].map((name) =>
      subscription('sweeps.followTrend', {
        name,
        cell: `{{${name}.data.cells.0.name}}`,
        table: `{{${name}.data.cells.0.series.0.table}}`,
        sizeBytes: 8,
      }),
    ),
    ...Object.values(SWEEP_FILES).map((text) =>
      mutation(
        'sweeps.preview',
        { text },
        fresh('data.name', 'data.cellCount', 'data.repeats', 'data.cells'),
      ),
    ),
    command('sweep show nightly --json --csv results.csv', { file: 'results.csv' }),
    command('sweep export cluster --json'),
    command('sweep accept slower --json'),
    command('sweep resume cluster --json'),
    command('sweep remove cluster --json'),
    command('sweep add cluster.yaml --json', fresh('stdout.cellCount', 'stdout.schedule', 'stdout.subject')),
    command(`import ${OSU_FILE} --sweep slower --json`),
    mutation('sweeps.pause', { name: 'cluster', isPaused: true }),
    mutation('sweeps.remove', { name: 'accepted' }),
    mutation('sweeps.add', { text: SWEEP_FILES['boundary.yaml'], directory: '/srv' }),
  ];
  return { title: 'stored sweeps keep their files and their history', cases: [], calls };
}

function storedAccess({ tokens }: Stored): Scenario {
  const calls = [
    // A backup is a store again.
    command('backup rankwatch.db'),
    command('token list --json --data-dir {{folder}}', fresh('stdout.0', 'stdout.5')),
    startHub,
    ...[...Object.values(tokens), 'unknown'].flatMap((token) => [
      query('session.whoami', undefined, { token }),
      get('/whoami', { token }),
    ]),
    query('session.whoami'),
    query('tokens.list'),
    query('tokens.list', undefined, { token: tokens['viewer']! }),
    get('/healthz', { token: '' }),
    get('/', { token: '' }),
    get('/metrics', { token: tokens['viewer']! }),
    get('/metrics', { token: tokens['user']! }),
    query('fleet.get'),
    subscription('fleet.follow'),
    subscription('fleet.followHealth'),
    mutation('fleet.forget', { name: 'node03' }),
    mutation('tokens.create', { person: 'cron', role: 'user' }, fresh('data.person', 'data.role')),
    mutation('tokens.revoke', { id: 2 }, fresh('data.id', 'data.person', 'data.createdAt')),
    command('token create node04 --role agent --json', fresh('stdout.person', 'stdout.role')),
    command('token revoke wallboard --json', fresh('stdout.0.id')),
    query('session.whoami', undefined, { token: tokens['viewer']! }),
  ];
  return { title: 'stored tokens sign in, hosts are known, and the routes answer', cases: [], calls };
}

function recordings({ runs }: Stored): Scenario {
  const calls = [
    ...RECORDINGS.map((file) => command(`open ${file} --json`)),
    command('open split.rankwatch --trace'),
    command('open split.rankwatch --markdown', fresh()),
    start('viewer', 'open split.rankwatch --no-open', SIGN_IN_LINK),
    ...readRun(runs['split']!, 'viewer'),
    interrupt('viewer'),
  ];
  return { title: 'recordings open whole', cases: [], calls };
}

export function storedScenarios(stored: Stored): Scenario[] {
  return [storedRuns(stored), storedSweeps(), storedAccess(stored), recordings(stored)];
}
