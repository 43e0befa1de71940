import { expect, test } from 'vitest';
import { commandOf, planOf } from './plan.ts';
import { parseSweep, sweepAsJson } from './sweep-file.ts';
import { cellsOf } from './sweep.ts';

const FILE = `name: nightly-pt2pt
schedule: "0 2 * * *"          # optional, with \`timezone\`
benchmark: latency
matrix: { np: [2], transport: [shm, tcp], env.UCX_RNDV_THRESH: [8K, 64K] }
repeats: 5
stallAfter: 30s
`;

test('reads a file, however it was saved', () => {
  const sweep = parseSweep(FILE);
  expect(sweep).toMatchObject({
    repeats: 5,
    stallAfterMs: 30_000,
    schedule: { cron: '0 2 * * *', timezone: 'UTC' },
  });
  expect(cellsOf(sweep)).toHaveLength(4);
  expect(parseSweep(`\uFEFF${FILE.replaceAll('\n', '\r\n')}`)).toEqual(sweep);
  expect(parseSweep(sweepAsJson(FILE))).toEqual(sweep);
});

test('a setting can be a field of its own', () => {
  expect(parseSweep(`${FILE}env.UCX_TLS: tcp`).fixed).toEqual({ 'env.UCX_TLS': 'tcp' });
});

const many = JSON.stringify(Array.from({ length: 100 }, (_, index) => index + 1));

test.for([
  ['repeats: 5', 'repeats: many', 'line 5, repeats: "many" is not a whole number'],
  ['stallAfter', 'stall_after', 'line 6, stall_after: there is no such field; did you mean stallAfter?'],
  ['tcp]', 'udp]', 'line 4, matrix.transport: "udp" is not one of'],
  ['tcp]', 'shm]', 'line 4, matrix.transport: shm is there twice'],
  ['np: [2]', 'transport: [ofi]', 'line 4, matrix.transport: it is there twice'],
  ['np: [2]', 'env: { UCX_RNDV_THRESH: [1K] }', 'line 4, matrix.env.UCX_RNDV_THRESH: it is there twice'],
  ['np: [2]', 'env: { A: [1], A: [2] }', 'line 4, matrix.env.A: it is there twice'],
  ['stallAfter: 30s', 'repeats:', 'line 6, repeats: it is there twice'],
  ['repeats: 5', 'transport: tcp', 'line 4, matrix.transport: transport is also set for the whole sweep'],
  ['repeats: 5', 'env: { UCX_RNDV_THRESH: 1K }', 'env.UCX_RNDV_THRESH is also set for the whole sweep'],
  ['repeats: 5', 'env.A: 1\nenv: { A: 2 }', 'line 6, env.A: it is there twice'],
  ['repeats: 5', 'env.A-B: 1', 'line 5, env.A-B: this is not the name of an environment variable'],
  ['np: [2]', 'sleep: [5]', 'line 4, matrix.sleep: "5" is not a duration'],
  ['repeats: 5', 'compute: 5ms', 'computing or sleeping between iterations is for bcast'],
  ['0 2 * * *', '0 2 30 2 *', 'line 2, schedule: that time never comes'],
  ['repeats: 5', 'timezone: Mars', 'line 5, timezone: "Mars" is not a time zone'],
  ['"0 2 * * *"', '\u201c0 2 * * *\u201d', 'line 2: it has the character U+201C'],
  [
    'benchmark: latency',
    'command: mpirun -np {np} ./app',
    'line 4, matrix.transport: the command does not use {transport}',
  ],
  ['np: [2]', 'np: [3]', 'line 4, matrix: in the cell'],
  ['np: [2]', `env.A: ${many}, env.B: ${many}`, 'it has 40,000 cells, and the limit is 1,000'],
])('names the field and line when %s becomes a mistake', ([from, to, message]) => {
  expect(() => parseSweep(FILE.replace(from, to))).toThrow(message);
});

test('values stay as they were written, each in one word', () => {
  const sweep = parseSweep('name: a\ncommand: [./app, "{word}"]\nmatrix: { word: [1.10, no, "a b; $(c)"] }');
  expect(cellsOf(sweep).map((cell) => commandOf(planOf(sweep, cell)).at(-1))).toEqual([
    '1.10',
    'no',
    'a b; $(c)',
  ]);
});

test("Slurm's nodes are exclusive unless the file says otherwise", () => {
  const flags = (slurm: string) =>
    commandOf(planOf(parseSweep(`name: a\ncommand: ./app\nslurm: ${slurm}`), {})).join(' ');
  expect(flags('{ constraint: ib, reservation: night, qos: low }')).toMatch(
    /^(?=.*--constraint ib)(?=.*--reservation night)(?=.*--qos low)(?=.*--exclusive)/,
  );
  expect(flags('{ exclusive: false }')).not.toContain('--exclusive');
});

test('an axis that JSON has twice is refused', () => {
  const file = '{ "name": "a", "benchmark": "bcast",\n"matrix": { "np": [2],\n"np": [4] } }';
  expect(() => parseSweep(file)).toThrow('line 3, matrix.np: it is there twice');
});

test('a stored file that has a setting twice still opens, as it ran', () => {
  const file = 'name: a\ncommand: ./app\nmatrix: { env.A: [1], env: { A: [2, 3] } }';
  expect(parseSweep(file, 'UTC', true).matrix).toEqual({ 'env.A': ['2', '3'] });
});

test("compute and sleep are a benchmark's work, and in a command any text", () => {
  const commands = (file: string): string[] => {
    const sweep = parseSweep(`name: a\n${file}`);
    return cellsOf(sweep).map((cell) => commandOf(planOf(sweep, { ...sweep.fixed, ...cell })).join(' '));
  };
  expect(commands('benchmark: allreduce\ncompute: 2ms\nmatrix: { sleep: [5ms, 1s] }')).toEqual([
    expect.stringContaining('--compute 2ms --sleep 5ms'),
    expect.stringContaining('--compute 2ms --sleep 1000ms'),
  ]);
  expect(commands('command: ./app {compute} {sleep}\nmatrix: { compute: [gpu], sleep: [5] }')).toEqual([
    expect.stringMatching(/app gpu 5$/),
  ]);
});
