/** What each waiting rank waits for, however short a time it has. This is for showing: no finding rests on it. */
import type { Collective } from '../../diagnosis/collectives.ts';
import { Observation } from '../../diagnosis/observation.ts';
import { WaitFinder } from '../../diagnosis/wait-finder.ts';
import type { Wait } from '../../diagnosis/waits.ts';
import { ANY, isSend, type Operation } from '../../model/operation.ts';
import { isInsideMpi } from '../../model/summary.ts';
import { shownStateOf, stateOf, type StepState } from '../../state/step-state.ts';

/** Of a wait on many requests. */
const MAX_ARROWS = 6;
const NAMES_ITS_PEER = /send|recv|probe/i;

/** Where a wait ends at no rank. `library`: every partner has done its part. */
export type WaitEnd = 'any-rank' | 'library';

export interface Arrow extends Pick<Operation, 'call' | 'tag' | 'bytes'> {
  /** Every wait on one collective has the same array, which keeps the graph linear. */
  to: readonly number[] | WaitEnd;
  /** The peer has done its part too, so what is missing is the transfer. */
  isTransfer: boolean;
}

/** Returns each rank's arrows, or nothing for one that waits and has no tables to say for what. */
export function findArrows(step: StepState): (rank: number) => Arrow[] | undefined {
  const observation = new Observation(step);
  const finder = new WaitFinder(observation);
  const holdouts = createHoldouts(observation);
  let unfinalized: number[] | undefined;

  function arrowOf({ on, operation }: Wait): Arrow {
    const { call, tag, bytes, kind } = operation;
    const isMessage = isSend(operation) || kind === 'receive' || kind === 'probe';
    const label = { call, tag: isMessage ? tag : null, bytes, isTransfer: on.type === 'library' };
    if (on.type === 'rank') return { ...label, to: [on.rank] };
    if (on.type === 'any-sender') return { ...label, to: 'any-rank' };
    if (on.type === 'collective') return { ...label, to: holdouts(on.collective, operation) };
    return { ...label, to: isMessage && on.partners.length === 1 ? on.partners : 'library' };
  }

  return (rank) => {
    const state = shownStateOf(step, rank);
    if (state === 'finalizing') {
      unfinalized ??= observation.ranks().filter((other) => !observation.hasFinalized(other));
      const isTransfer = unfinalized.length === 0;
      const call = step.ranks.call(rank) ?? 'MPI_Finalize';
      return [{ call, tag: null, bytes: null, to: isTransfer ? 'library' : unfinalized, isTransfer }];
    }
    if (!isInsideMpi(state)) return [];
    if (observation.traits(rank))
      return finder
        .of(rank)
        .flatMap(({ waits }) => waits)
        .slice(0, MAX_ARROWS)
        .map(arrowOf);
    const { call, peer, tag, bytes } = step.ranks.get(rank);
    if (call === null || peer === null || !NAMES_ITS_PEER.test(call)) return undefined;
    return [{ call, tag, bytes, to: peer === ANY ? 'any-rank' : [peer], isTransfer: false }];
  };
}

/** The members that a collective lacks, or that made another call. One without tables may well be in it. */
function createHoldouts({
  step,
}: Observation): (collective: Collective, own: Operation) => readonly number[] {
  const known = new Map<Collective, Map<string, number[]>>();
  return (collective, { call, peer }) => {
    const ofCollective = known.get(collective) ?? new Map<string, number[]>();
    known.set(collective, ofCollective);
    const key = `${call} ${peer}`;
    const ranks = ofCollective.get(key) ?? [
      ...[...collective.absent].filter(
        (rank) =>
          collective.surelyAbsent.has(rank) ||
          !isInsideMpi(stateOf(step, rank)) ||
          step.ranks.call(rank) !== call,
      ),
      ...collective.callGroups.flatMap((callGroup) =>
        callGroup.call === call && callGroup.root === peer ? [] : callGroup.ranks,
      ),
    ];
    ofCollective.set(key, ranks);
    return ranks;
  };
}
