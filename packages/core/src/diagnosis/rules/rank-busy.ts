import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import type { OutsideThread } from '../../model/outside.ts';
import { hostOf, stateOf } from '../../state/step-state.ts';
import { groupBy } from '../../collections/memo.ts';
import type { Observation } from '../observation.ts';
import { citeStacks, citeSystemCalls, outsideClause } from '../outside-evidence.ts';
import { agree, callAt, citeWaits, stallLimit, subject, waitersClause } from '../phrases.ts';
import type { Rule } from './rule.ts';

const MAX_ACTIVITIES_CITED = 4;

const ACTIVITIES: [OutsideThread['activity'], string][] = [
  ['running', 'computing'],
  ['io', 'in uninterruptible I/O'],
  ['sleeping', 'asleep in a system call'],
  ['locked', 'waiting for a lock or a thread'],
];

export const rankBusy: Rule = (cause, observation) => {
  if (cause.type !== 'busy') return undefined;
  const { step } = observation;
  const culprits = sortRanks(cause.ranks);
  const [first = 0] = culprits;
  const isBeforeInit = culprits.every((rank) => stateOf(step, rank) === 'starting' || !hostOf(step, rank));
  const has = agree(culprits, 'has', 'have');
  const doing = isBeforeInit ? `${has} not reached MPI_Init after` : `${has} been outside MPI for over`;
  const activities = [...groupBy(culprits, (rank) => describeActivity(observation, rank))];
  const pid = step.ranks.get(first).pid;
  return {
    kind: 'rank-busy',
    layer: 'application',
    culprits,
    summary: `${subject(observation, culprits)} ${doing} ${stallLimit(observation)}${outsideClause(observation, culprits)} ${waitersClause(observation, cause.waits)}; this may be slow work, not a hang.`,
    evidence: [
      ...activities.slice(0, MAX_ACTIVITIES_CITED).map(([activity, ranks]) => ({
        text: `${capitalize(nameRanks(ranks))}: ${activity}.`,
        ranks,
      })),
      ...citeSystemCalls(observation, culprits),
      ...citeStacks(observation, culprits),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep: pid
      ? `See in its stack what rank ${first} is doing, or look closer with \`gdb -p ${pid}\` on ${hostOf(step, first)?.name}. If steps this long are normal, raise --stall-after.`
      : `Check that the launcher started rank ${first}, and that it gets as far as loading MPI.`,
  };
};

function describeActivity(observation: Observation, rank: number): string {
  const { step } = observation;
  if (!hostOf(step, rank)) return 'never seen, so either it has not loaded MPI or the probe did not reach it';
  const threads = observation.traits(rank)?.outsideThreads ?? [];
  const [, activity = 'outside MPI'] =
    ACTIVITIES.find(([kind]) => threads.some((each) => each.activity === kind)) ?? [];
  const summary = step.ranks.get(rank);
  if (summary.call === null) return activity;
  return `${activity}; ${summary.state === 'computing' ? 'the last MPI call was' : 'another thread is in'} ${callAt(summary)}`;
}
