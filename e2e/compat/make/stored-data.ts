/** Fills a data folder and writes recordings, as a site that uses the release would. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSlowdown } from '../../support/osu-files.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { createCaller } from '../caller.ts';
import { describeCall, fieldAt, type Call, type Json } from '../calls.ts';
import { compileCases } from '../release.ts';
import { command, interrupt, MPIRUN, mutation, query, QUICK, SIGN_IN_LINK, start } from './shorthand.ts';

export const SWEEP_FILES = {
  'nightly.yaml': `# Comments are kept with the file.
name: nightly
schedule: '0 2 29 2 *'
timezone: Europe/Berlin
benchmark: latency
sizes: 8,1K
iterations: 20
matrix: { transport: [shm, tcp] }
repeats: 2
`,
  'boundary.yaml': `name: boundary
benchmark: latency
drill: size-boundary
sizes: 8K,16K
iterations: 5
stallAfter: 3s
narrow: { trials: 2, time: 2m }
`,
  'script.json': `{
  "name": "script",
  "command": ["sh", "-c", "cat osu_latency.txt; exit {status}"],
  "matrix": { "status": [0, 3] },
  "env": { "UCX_RNDV_THRESH": "8K" },
  "timeout": "10m",
  "narrow": false
}
`,
  'cluster.yaml': `name: cluster
schedule: '0 30 3 * * 0'
timezone: UTC
command: [mpirun, -np, '{np}', ./osu_bw, -m, '{sizes}']
directory: /srv/osu
sizes: 1:4M
slurm: { partition: batch, account: fabric, nodes: 2, time: 30m, constraint: ib, reservation: tests, qos: low, exclusive: false }
matrix: { np: [2, 4], mpi: [/opt/openmpi, 'module:gcc/12 openmpi/5'], env.UCX_RNDV_THRESH: [8K, 64K] }
`,
};
export const OSU_FILE = 'osu_latency.txt';

/** Each is saved as NAME.rankwatch, and must end with that status and that first finding. */
const SAVED: [name: string, line: string, status: number, finding?: string][] = [
  ['deadlock', `watch --abort-on proven -- ${MPIRUN} 4 ./send_send_eager`, 124, 'deadlock'],
  ['tags', `watch --abort-on proven -- ${MPIRUN} 4 ./tag_mismatch`, 124, 'message-mismatch'],
  ['split', `watch --abort-on proven -- ${MPIRUN} 6 ./split_skip`, 124, 'collective-mismatch'],
  ['requests', `watch --abort-on proven -- ${MPIRUN} 4 ./waitall_unsent`, 124, 'message-missing'],
  ['busy', `watch --abort-on any --stall-after 10s -- ${MPIRUN} 4 ./fifo_block`, 124, 'rank-busy'],
  ['crash', `watch --capture-output -- ${MPIRUN} 4 ./segfault`, 139, 'rank-died'],
  ['healthy', `watch -- ${MPIRUN} 4 ./ok_slow_ring`, 0],
  ['latency', `bench latency --transport tcp --sizes 8,8K ${QUICK}`, 0],
  ['pairs', `bench pairs --hosts node0[1-3] --device lo --sizes 8K ${QUICK} --max-latency 0.1us`, 1],
  ['drill', 'drill unreachable-peer --abort-on any', 124, 'peer-unreachable'],
];
/** It runs once the hub has gone, and so waits in the inbox. */
const IN_INBOX = ['inbox', `watch --abort-on proven -- ${MPIRUN} 4 ./coll_mismatch`, 124] as const;

const PEOPLE = { user: 'ci', viewer: 'wallboard', operator: 'on-call', agent: 'node02', revoked: 'old' };
/** It belongs to somebody who is not the hub's owner. */
const USERS_RUN = 'tags';
const ATTEMPTS = 4;

/** Kept as files too. The others are the same inside the database, where they take less time to open. */
export const RECORDINGS = ['split', 'crash', 'pairs', 'drill'].map((name) => `${name}.rankwatch`);

export interface Stored {
  /** By the names above. */
  runs: Record<string, { id: string; worldSize: number }>;
  /** By role, and `revoked`. */
  tokens: Record<string, string>;
}

export async function storeData(sandbox: Sandbox): Promise<Stored> {
  const caller = await createCaller(sandbox);
  const stored: Stored = { runs: {}, tokens: {} };

  async function make(call: Call, status?: number): Promise<Json> {
    console.error(describeCall(call));
    const answer = await caller.call(call);
    const found = fieldAt(answer, 'status');
    if (found === undefined || found === (status ?? ('procedure' in call ? 200 : 0))) return answer;
    throw new Error(`${describeCall(call)} gave ${JSON.stringify(answer)}\n${caller.stderr()}`);
  }

  async function save(name: string, line: string, status: number, finding?: string): Promise<void> {
    const file = `${name}.rankwatch`;
    const [first = '', ...rest] = line.split(' ');
    const [hub, env] =
      name === USERS_RUN ? [['--hub', '{{hub.url}}'], { RANKWATCH_TOKEN: stored.tokens['user']! }] : [[], {}];
    if (first === 'bench') {
      // One that runs on a hub's agents takes no --save.
      await make(command(`${line} --json`, { name }), status);
      await make(command(`runs export {{${name}.stdout.run}} -o ${file}`));
    } else {
      await make(command([first, '--save', file, ...hub, ...rest], { env }), status);
    }
    const report = await make(command(`open ${file} --json`));
    if (finding !== undefined && fieldAt(report, 'stdout.findings.0.kind') !== finding)
      throw new Error(`${name} was to find ${finding}: ${JSON.stringify(report)}`);
    const { run: id, worldSize } = fieldAt(report, 'stdout') as { run: string; worldSize: number };
    stored.runs[name] = { id, worldSize };
  }

  /** On a busy machine a command can give up on its hub, and leave the run in the inbox instead. */
  async function saveOnHub(...run: (typeof SAVED)[number]): Promise<void> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      await save(...run);
      const { id } = stored.runs[run[0]]!;
      const answer = await caller.call(query('runs.get', { id }));
      const isTheUsers = fieldAt(answer, 'data.owner') === PEOPLE.user;
      if (fieldAt(answer, 'data.endedAt') && isTheUsers === (run[0] === USERS_RUN)) return;
      rmSync(join(sandbox.dataFolder, 'inbox', `${id}.rankwatch`), { force: true });
    }
    throw new Error(`the hub did not get the run ${run[0]}`);
  }

  async function addTokensAndHosts(): Promise<void> {
    for (const [key, person] of Object.entries(PEOPLE)) {
      const role = key === 'revoked' ? 'operator' : key;
      const answer = await make(command(`token create ${person} --role ${role} --json`));
      stored.tokens[key] = fieldAt(answer, 'stdout.token') as string;
    }
    await make(command('token revoke old'));
    for (const host of ['node02', 'node03']) await make(start(host, `agent --name ${host}`, /is connected/));
  }

  async function launchAndStop(): Promise<void> {
    const job = `${MPIRUN} 2 ./ok_until_told`;
    const launch = `launch --hosts node01 --name solver --env OMP_NUM_THREADS=1 --detach --json -- ${job}`;
    const id = fieldAt(await make(command(launch)), 'stdout.id') as string;
    await make(query('runs.output', { id }, { until: { 'data.text': 'running\n' } }));
    await make(query('runs.get', { id }, { until: { 'data.watchedRanks': 2 } }));
    await make(command(`runs stacks ${id}`));
    await make(command(`runs stop ${id}`));
    await make(query('runs.get', { id }, { until: { 'data.status': 'aborted' } }));
    stored.runs['stopped'] = { id, worldSize: 2 };
  }

  async function addNotes(): Promise<void> {
    const [split, tags] = [stored.runs['split']!.id, stored.runs[USERS_RUN]!.id];
    await make(mutation('runs.note', { id: split, text: 'Rank 1 skips the reduction.\nSeen twice.' }));
    await make(mutation('runs.note', { id: split, text: 'Waits > 5 µs, "always" ✓' }));
    await make(mutation('runs.note', { id: tags, text: 'Wrong tag.' }, { token: stored.tokens['user']! }));
  }

  async function addSweeps(): Promise<void> {
    for (const [file, text] of Object.entries(SWEEP_FILES)) writeFileSync(join(sandbox.folder, file), text);
    const table = '# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n8 1.25\n1024 2.50\n';
    writeFileSync(join(sandbox.folder, OSU_FILE), table);
    for (const line of [
      'add nightly.yaml',
      'run nightly',
      'run nightly',
      'add cluster.yaml',
      'pause cluster',
    ])
      await make(command(`sweep ${line}`));
    for (const file of ['boundary.yaml', 'script.json']) await make(command(`sweep run ${file}`), 1);
    mkdirSync(join(sandbox.folder, 'days'));
    const days = writeSlowdown(join(sandbox.folder, 'days'));
    for (const name of ['slower', 'accepted']) await make(command(['import', ...days, '--sweep', name]));
    await make(command('sweep accept accepted'));
  }

  const lines = [...SAVED, IN_INBOX].map(([, line]) => line);
  const programs = lines.flatMap((line) => /(?<= \.\/)\w+$/.exec(line)?.[0] ?? []);
  compileCases(
    sandbox,
    [...programs, 'ok_until_told'].map((name) => `${name}.c`),
  );
  try {
    await make(start('hub', 'up --port 0 --no-open --keep-runs 500', SIGN_IN_LINK));
    await addTokensAndHosts();
    for (const run of SAVED) await saveOnHub(...run);
    await launchAndStop();
    await addNotes();
    await addSweeps();
    for (const name of ['node02', 'node03', 'hub']) await make(interrupt(name));
    await save(...IN_INBOX);
    return stored;
  } finally {
    caller.close();
  }
}
