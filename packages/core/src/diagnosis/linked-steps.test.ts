import { expect, test } from 'vitest';
import type { StepLink } from '../model/run.ts';
import { operationOf, type RankScript } from '../testing/rank-script.ts';
import { scriptOf, STALL_MS, stepInfo } from '../testing/scripted-step.ts';
import { diagnose } from './diagnose.ts';

type Script = (rank: RankScript) => unknown;

const waitsForOtherStep: Script = (r) => r.blocksIn(operationOf('opaque', 'MPI_Recv', { site: 'farm.c:9' }));
const computes: Script = () => {};
const finalizes: Script = (r) => r.finalize();
const receives =
  (peer: number): Script =>
  (r) =>
    r.recv(peer);

/** The conclusions of a manager's step and of its workers', past the stall limit. */
function diagnoseFarm(manager: Script, workers: Script[], links: StepLink[] = ['spawns']) {
  const job = scriptOf(manager).stall();
  job.apply({ type: 'step', step: stepInfo(1, { links }) });
  job.apply({
    type: 'step',
    step: stepInfo(workers.length, { id: '1', key: 'workers', links: ['spawned'] }),
  });
  job.apply({ ...scriptOf(...workers).eventsOf('n0')[1], step: '1' });
  return [...job.run.steps.values()].flatMap((step) =>
    diagnose(step).conclusions.map(
      ({ kind, culprits, summary }) => `step ${step.id} ${kind} ${culprits.join()}: ${summary}`,
    ),
  );
}

test.each([
  ['the only worker', [computes], 0],
  ['a worker beside one that has finished', [finalizes, computes], 1],
  ['a worker beside one that waits for more work', [waitsForOtherStep, computes], 1],
])('%s is blamed while its manager waits', (_, workers, culprit) => {
  expect(diagnoseFarm(waitsForOtherStep, workers)).toEqual([
    expect.stringMatching(
      `^step 1 rank-busy ${culprit}: .* while rank 0 of step 0 waits in MPI_Recv \\(farm.c:9\\)`,
    ),
  ]);
});

test('a manager is blamed while its workers wait', () => {
  expect(diagnoseFarm(computes, [waitsForOtherStep])).toEqual([
    expect.stringMatching(/^step 0 rank-busy 0: .* rank 0 of step 1/),
  ]);
});

test('a deadlock of the workers is the only finding', () => {
  expect(diagnoseFarm(waitsForOtherStep, [receives(1), receives(0)])).toEqual([
    expect.stringMatching(/^step 1 deadlock 0,1/),
  ]);
});

test('steps that wait for each other are both told, with no cause', () => {
  expect(diagnoseFarm(waitsForOtherStep, [waitsForOtherStep])).toEqual(
    [0, 1].map((step) =>
      expect.stringMatching(`^step ${step} transport-stall 0: .* a process outside this step`),
    ),
  );
});

test('no worker is blamed for a manager that may be waiting for a client', () => {
  expect(diagnoseFarm(waitsForOtherStep, [computes], ['spawns', 'connects'])).toEqual([
    expect.stringMatching(/^step 0 transport-stall/),
  ]);
});

test.each([
  ['a worker still makes calls', waitsForOtherStep, [computes, (r) => r.movesOn(STALL_MS)]],
  ['all compute', computes, [computes]],
  ['workers finalize while their manager computes', computes, [finalizes]],
])('there is no finding while %s', (_, manager, workers) =>
  expect(diagnoseFarm(manager, workers)).toEqual([]),
);
