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

const many = JSON.stringify(Array.from({ length: 100 }, (_, index) => index + 1));

test.for([
  ['repeats: 5', 'repeats: many', 'line 5, repeats: "many" is not a whole number'],
  ['stallAfter', 'stall_after', 'line 6, stall_after: there is no such field; did you mean stallAfter?'],
  ['tcp]', 'udp]', 'line 4, matrix.transport: "udp" is not one of'],
  ['tcp]', 'shm]', 'line 4, matrix.transport: shm is there twice'],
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
