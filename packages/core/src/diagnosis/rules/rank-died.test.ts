import { expect, test } from 'vitest';
import type { Death } from '../../model/outside.ts';
import { scriptOf, spreadScriptOf } from '../../testing/scripted-step.ts';
import type { RankScript } from '../../testing/rank-script.ts';
import { postMortem } from '../post-mortem.ts';

test('a death that leaves others waiting', () => {
  expect(
    scriptOf(
      (r) => r.barrier(),
      (r) => r.is('died'),
    )
      .stall()
      .conclusions(),
  ).toMatchObject([
    {
      kind: 'rank-died',
      culprits: [1],
      summary: 'Rank 1 on n0 ended without finalizing while rank 0 waits in MPI_Barrier.',
    },
  ]);
});

const dies = (death: Partial<Death>) => (rank: RankScript) =>
  rank.is('died').with({ death: { how: 'signalled', code: null, signal: null, atUs: 1000, ...death } });
const killed = (atUs: number, signal = 'SIGKILL') => dies({ signal, atUs });

test.for([
  { what: 'the first kill', hosts: 1, ranks: [killed(9), killed(5), killed(7)], is: ['suspected 1'] },
  {
    what: 'a crash that its victims overtook',
    hosts: 1,
    ranks: [killed(5), killed(900, 'SIGSEGV')],
    is: ['proven 1'],
  },
  {
    what: 'a crash in its own code that a busy host ended long after its victims',
    hosts: 1,
    ranks: [killed(5), killed(900_000, 'SIGSEGV')],
    is: ['suspected 1'],
  },
  {
    what: 'a kill, and not a crash much later',
    hosts: 1,
    ranks: [killed(5), killed(9_000_000, 'SIGSEGV')],
    is: ['suspected 0'],
  },
  {
    what: 'a kill, and not the error that follows it',
    hosts: 1,
    ranks: [dies({ how: 'fatal-error' }), killed(5)],
    is: ['suspected 1'],
  },
  {
    what: 'an abort, whatever the clocks say',
    hosts: 2,
    ranks: [killed(1), dies({ how: 'aborted', code: 1 })],
    is: ['proven 1'],
  },
  {
    what: 'kills that cannot be ordered',
    hosts: 2,
    ranks: [killed(5), killed(6), killed(7), killed(4)],
    is: ['suspected 0,3'],
  },
  {
    what: 'nobody in a cancelled job',
    hosts: 1,
    ranks: [killed(5, 'SIGTERM'), killed(6, 'SIGTERM')],
    is: [],
  },
])('a failed run blames $what', ({ hosts, ranks, is }) => {
  const { step } = spreadScriptOf(hosts, ...ranks)
    .report()
    .end('failed', 1);
  expect(postMortem(step).map(({ certainty, culprits }) => `${certainty} ${culprits.join()}`)).toEqual(is);
});

test('a kill beside a death that was not seen is not put down to memory', () => {
  const { step } = spreadScriptOf(2, killed(5), (rank) => rank.is('died'))
    .report()
    .end('failed', 1);
  expect(postMortem(step)).toMatchObject([
    { culprits: [0, 1], nextStep: expect.stringMatching(/^Read what the launcher printed/) },
  ]);
});
