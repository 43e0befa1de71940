import { expect, test } from 'vitest';
import type { Blocked, SystemCall } from '../../model/outside.ts';
import { markdownReport } from '../../reports/markdown.ts';
import type { RankScript } from '../../testing/rank-script.ts';
import { scriptOf, STALL_MS } from '../../testing/scripted-step.ts';
import { runView } from '../../views/run-view.ts';

const LUSTRE = { point: '/scratch', type: 'lustre', source: 'mds:/fs' };

function blockedIn(
  call: Partial<SystemCall> = {},
  rest: Partial<Blocked> = {},
): (rank: RankScript) => unknown {
  const whole = { tid: 1, name: 'read', file: '/scratch/mesh', holder: null, ...call };
  return (rank) =>
    rank.with({ blocked: { tid: 1, call: whole, child: null, mount: LUSTRE, isOverdue: true, ...rest } });
}
const blocked = blockedIn();
const waits = (rank: RankScript): unknown => rank.barrier();
const works = (): void => undefined;

test('ranks that are all blocked are suspected, with the file and its mount', () => {
  const job = scriptOf(blocked, blocked);
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().conclusions()).toMatchObject([
    {
      kind: 'job-blocked',
      certainty: 'suspected',
      layer: 'unknown',
      summary: 'Ranks 0 and 1 on n0 have been blocked outside MPI for over 10 s in read() on /scratch/mesh.',
      nextStep: expect.stringContaining('/scratch (lustre, from mds:/fs)'),
    },
  ]);
});

test.for<[string, ((rank: RankScript) => unknown)[], string[]]>([
  ['a job of one rank', [blocked], ['suspected job-blocked 0']],
  ['several that others wait for', [blocked, waits, blocked], ['suspected job-blocked 0,2']],
  [
    'several that others finalize without',
    [blocked, blocked, (rank) => rank.finalize()],
    ['suspected job-blocked 0,1'],
  ],
  ['one that others wait for', [blocked, waits, waits], ['suspected rank-busy 0']],
  ['beside a rank that works', [blocked, blocked, works], []],
  ['beside a rank that works and one that waits', [blocked, works, waits], ['suspected rank-busy 0,1']],
  ['beside a rank that is not watched', [blocked, blocked, (rank) => rank.is('unwatched')], []],
  ['beside one that moved bytes not long ago', [blocked, blockedIn({}, { isOverdue: false })], []],
])('blocked ranks: %s', ([, scripts, headlines]) => {
  expect(
    scriptOf(...scripts)
      .stall()
      .headlines(),
  ).toEqual(headlines);
});

test('ranks that pass the limit one by one are not first called busy', () => {
  const job = scriptOf(blocked, blockedIn({}, { isOverdue: false }), waits);
  job.rank(1).sinceMs = STALL_MS / 4;
  expect(job.stall().headlines()).toEqual([]);
  blocked(job.rank(1));
  expect(job.stall().headlines()).toEqual(['suspected job-blocked 0,1']);
});

test('the verdict is of the rank that holds a lock, and not of the many behind it', () => {
  const behind = blockedIn({ name: 'flock', holder: { kind: 'process', id: 1002, program: 'app' } });
  const [finding] = scriptOf(behind, behind, blocked).stall().conclusions();
  expect(finding?.summary).toContain('rank 2 in read() on /scratch/mesh');
  expect(finding?.evidence[0]?.text).toBe(
    'Ranks 0 and 1: asleep in flock() on /scratch/mesh, whose lock rank 2 holds.',
  );
});

test('no rank that may be asleep is called computing, though its state in JSON stays', () => {
  const sleeps = (rank: RankScript): unknown =>
    rank.with({ outsideThreads: [{ tid: 1, activity: 'sleeping', usesMpi: true }] });
  const { step } = scriptOf(blocked, sleeps, works).stall();
  expect(runView(step).groups).toMatchObject(
    ['blocked', 'asleep', null].map((sleep) => ({ state: 'computing', sleep })),
  );
  expect(markdownReport(step.run)).toMatch(/blocked[^]*asleep[^]*outside MPI/);
  expect(markdownReport(step.run)).not.toContain('computing');
});
