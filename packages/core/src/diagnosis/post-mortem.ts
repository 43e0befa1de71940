/** What is to be said of a step that has failed, from the tables that outlived its ranks. */
import type { Conclusion } from '../model/finding.ts';
import { latestDetail, ranksWhere, type StepState } from '../state/step-state.ts';
import { hasHeard, troubleCauses } from './faults.ts';
import { mayHaveTroubles, troublesOf, type Trouble } from './below/troubles.ts';
import type { Cause } from './causes.ts';
import { isOwnDoing, type Dead } from './deaths.ts';
import { explainAll } from './explain.ts';
import { Observation } from './observation.ts';
import { subject } from './phrases.ts';
import { story } from './rules/rank-died.ts';
import type { Wanted } from './wants.ts';

/** A rank that died of a fault below MPI gets that fault's finding, and any other first death is `rank-died`.
 * With `reportsOwnDeaths`, as in a benchmark, the run says by itself how its ranks died. */
export function postMortem(step: StepState, reportsOwnDeaths = false): Conclusion[] {
  if (step.outcome !== 'failed') return [];
  const observation = new Observation(step);
  const { first, isCertain } = observation.deaths;
  const [fault] = troubleCauses(fatalTroubles(observation, first, reportsOwnDeaths), () => []);
  const cause: Cause | undefined =
    fault ?? (first.length > 0 && !reportsOwnDeaths ? { type: 'died', ranks: [], waits: [] } : undefined);
  const deaths = (fault ? first.filter(isOwnDoing) : []).slice(0, 1).map((dead) => ({
    text: `${subject(observation, [dead.rank])} then ${story(observation, dead)}.`,
    ranks: [dead.rank],
  }));
  return explainAll(observation, cause ? [cause] : []).map(({ explanation }) => ({
    ...explanation,
    evidence: [...deaths, ...explanation.evidence],
    certainty: !fault && isCertain ? 'proven' : 'suspected',
    waiting: [],
    isPostMortem: true,
  }));
}

/** What the post-mortem of a step that has lost ranks would look for. It must be asked for while the agents are still there. */
export function wantedForPostMortem(step: StepState): Wanted | undefined {
  if (step.outlines.count === 0) return undefined;
  const observation = new Observation(step);
  unsolvedTroubles(observation);
  return observation.wanted;
}

function unsolvedTroubles(observation: Observation): Trouble[] {
  const { step, peers } = observation;
  peers.seekMisdials();
  return ranksWhere(step, mayHaveTroubles)
    .flatMap((rank) => latestDetail(step, rank) ?? [])
    .flatMap((detail) => troublesOf(observation, detail))
    .filter((trouble) => trouble.event && !hasHeard(observation, trouble));
}

function fatalTroubles(observation: Observation, first: Dead[], reportsOwnDeaths: boolean): Trouble[] {
  const { step } = observation;
  const unsolved = unsolvedTroubles(observation);
  const troubled = new Set(unsolved.map(({ rank }) => rank));
  // Nobody can reach a rank that is dead, or look it up. But its death garbles no address, and misleads no connection.
  const causeless = new Set(
    first.filter((dead) => !troubled.has(dead.rank) || !isOwnDoing(dead)).map(({ rank }) => rank),
  );
  const troubles = unsolved.filter(
    (trouble) =>
      trouble.peer.rank === undefined || !causeless.has(trouble.peer.rank) || !mayFollowFromDeath(trouble),
  );
  if (reportsOwnDeaths) return causeless.size > 0 ? [] : troubles;

  const victims = new Map(first.filter(diedOfMpi).map((dead) => [dead.rank, dead]));
  const fatal = troubles.filter(({ rank, peer, event }) => {
    const detail = victims.get(rank)?.detail;
    const awaited = step.ranks.get(rank).peer ?? -1;
    // Libraries look up keys that a peer need not have, so a missing one counts only as the last thing that happened.
    if (event?.layer === 'pmix')
      return detail?.connections?.at(-1)?.peer === peer.rank && (awaited < 0 || awaited === peer.rank);
    return detail !== undefined;
  });
  const own = new Set(fatal);
  const kinds = new Set(fatal.map(({ kind }) => kind));
  return troubles.filter(
    (trouble) => own.has(trouble) || (kinds.has(trouble.kind) && trouble.event?.layer !== 'pmix'),
  );
}

function mayFollowFromDeath({ kind, event }: Trouble): boolean {
  return (
    !(kind === 'bad-address' && event?.layer === 'ucx') && !(kind === 'conflict' && event?.layer === 'tcp')
  );
}

function diedOfMpi(dead: Dead): boolean {
  const { death, detail } = dead;
  const isInside = death.how !== 'aborted' && detail?.threads.some(({ state }) => state !== 'outside');
  return isOwnDoing(dead) && (death.how === 'fatal-error' || !!detail?.failure || isInside === true);
}
