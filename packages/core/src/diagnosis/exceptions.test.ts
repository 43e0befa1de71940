import { expect, test } from 'vitest';
import type { Frame, PythonException } from '../model/outside.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf } from '../testing/scripted-step.ts';
import { postMortem } from './post-mortem.ts';

const frame = (name: string, sourcePath: string): Frame => ({
  name,
  module: null,
  source: `${sourcePath.replace(/.*\//, '')}:6`,
  sourcePath,
});

const exception: PythonException = {
  type: 'KeyError',
  message: "'s3cret'",
  frames: [
    frame('get_loc', '/env/lib/python3.12/site-packages/tables/index.py'),
    frame('load', '/home/ada/run.py'),
  ],
};

const raises = (rank: RankScript) => rank.with({ exception }).finalize();
const waits = (rank: RankScript) => rank.barrier();
const conclusionsOf = (...ranks: ((rank: RankScript) => unknown)[]) =>
  scriptOf(...ranks)
    .stall()
    .conclusions();

test("the finding leads with the exception at the program's own line, and only quotes its message", () => {
  const [finding] = conclusionsOf(waits, raises);

  expect(finding).toMatchObject({
    kind: 'collective-mismatch',
    certainty: 'proven',
    culprits: [1],
    summary: expect.stringMatching(
      /^Rank 1 on n0 raised an uncaught KeyError in load \(run.py:6\), and is exiting. It never entered MPI_Barrier/,
    ),
    nextStep: expect.stringContaining('`python -m mpi4py`'),
  });
  const evidence = finding?.evidence ?? [];
  expect(evidence.filter(({ text }) => text.includes('s3cret'))).toMatchObject([{ quotesOutput: true }]);
  expect(JSON.stringify({ ...finding, evidence: [] })).not.toContain('s3cret');
});

test('ranks that have raised are blamed though they are the majority', () => {
  expect(conclusionsOf(waits, raises, raises)).toMatchObject([
    {
      culprits: [1, 2],
      waiting: [0],
      summary: expect.stringMatching(/^Ranks 1.*2 on n0 raised .* are exiting/),
    },
  ]);
});

test('a message that is missing because of it', () => {
  expect(conclusionsOf((r) => r.recv(1), raises)).toMatchObject([
    {
      kind: 'message-missing',
      certainty: 'proven',
      culprits: [1],
      summary: expect.stringContaining('KeyError'),
    },
  ]);
});

test('a rank that an exit handler has taken into another collective', () => {
  const cleansUp = (rank: RankScript) => rank.with({ exception }).collective('MPI_Allreduce');
  expect(conclusionsOf(waits, cleansUp)).toMatchObject([
    { culprits: [1], waiting: [0], nextStep: expect.stringContaining('sys.excepthook') },
  ]);
});

test('a rank that waits for its threads before it finalizes is named, with no proof', () => {
  expect(conclusionsOf(waits, (r) => r.with({ exception }))).toMatchObject([
    {
      kind: 'rank-busy',
      certainty: 'suspected',
      culprits: [1],
      summary: expect.stringContaining('KeyError'),
    },
  ]);
});

test('a rank that has raised is not blamed for a deadlock between others', () => {
  const [finding] = conclusionsOf(
    (r) => r.recv(1),
    (r) => r.recv(0),
    raises,
  );

  expect(finding).toMatchObject({
    kind: 'deadlock',
    culprits: [0, 1],
    summary: expect.not.stringContaining('KeyError'),
  });
  expect(finding?.evidence).toContainEqual({
    text: expect.stringMatching(/^Rank 2 raised KeyError/),
    ranks: [2],
  });
});

test('a rank that has aborted on it needs no advice to do so', () => {
  const aborts = (rank: RankScript) =>
    rank.is('died').with({ exception, death: { how: 'aborted', code: 1, signal: null, atUs: 1 } });

  expect(postMortem(scriptOf(waits, aborts).report().end('failed', 1).step)).toMatchObject([
    { kind: 'rank-died', culprits: [1], nextStep: 'Fix the KeyError that rank 1 raised.' },
  ]);
});
