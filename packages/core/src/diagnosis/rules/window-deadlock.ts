import { sortRanks } from '../../formats/ranks.ts';
import { ANY } from '../../model/operation.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, commName, subject, waitingCall, waitVerb, whereabouts } from '../phrases.ts';
import type { Wait } from '../waits.ts';
import type { Obstacle } from '../windows.ts';
import type { Rule } from './rule.ts';

const MAX_CITED = 6;

/** A cycle that passes through a window's lock or epoch. */
export const windowDeadlock: Rule = (cause, observation) => {
  if (cause.type !== 'knot' && cause.type !== 'finalized') return undefined;
  const blocked = cause.waits
    .filter(({ on }) => on.type === 'rank' && on.obstacle)
    .flatMap((wait) =>
      wait.on.type === 'rank' && wait.on.obstacle ? { wait, obstacle: wait.on.obstacle } : [],
    )
    .toSorted((a, b) => a.wait.rank - b.wait.rank);
  const [first] = blocked;
  if (!first) return undefined;
  const { wait, obstacle } = first;
  return {
    kind: 'deadlock',
    layer: 'application',
    culprits: sortRanks(blocked.flatMap((each) => [each.wait.rank, each.obstacle.rank])),
    summary: `${subject(observation, [wait.rank])} ${waitVerb(wait)} in ${waitingCall(wait)} for rank ${obstacle.rank}, which ${shortfall(obstacle)} and ${whereabouts(observation, obstacle.rank)}.`,
    evidence: [
      ...blocked.slice(0, MAX_CITED).map((each) => ({
        text: describe(observation, each.wait, each.obstacle),
        ranks: sortRanks([each.wait.rank, each.obstacle.rank]),
        view: 'waits' as const,
      })),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep: obstacle.held
      ? 'Take locks in the same order on every rank, and hold none across a call that waits for another rank.'
      : 'Give every MPI_Win_post a start and a complete on each rank of its group, and every MPI_Win_start a post.',
  };
};

function shortfall({ epoch, held }: Obstacle): string {
  if (held)
    return `holds the ${held.kind === 'exclusive-lock' ? 'exclusive' : 'shared'} lock on ${held.peer === ANY ? 'every rank' : `rank ${held.peer}`}`;
  return epoch.kind === 'access' ? 'has not called MPI_Win_post for it' : 'has not completed its access';
}

function describe(observation: Observation, { rank }: Wait, obstacle: Obstacle): string {
  const { epoch, held } = obstacle;
  const since = held?.site ? `, since ${held.site}` : '';
  return `On ${commName(observation, rank, epoch.window)}, rank ${obstacle.rank} ${shortfall(obstacle)}${since}; rank ${rank} has waited for that from ${epoch.site ?? 'the start of its epoch'}.`;
}
