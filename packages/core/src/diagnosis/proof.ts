/** Which ranks can never move again, and why. docs/proofs.md lists the conditions. */
import { findCauses, type Analysis } from './causes.ts';
import { listNodes } from './graph.ts';
import type { Observation } from './observation.ts';
import { confirmedRanks, provableNodeState } from './node-states.ts';
import { buildWaitGraph } from './wait-graph.ts';
import type { WaitFinder } from './wait-finder.ts';

export interface Proof extends Analysis {
  /** More would be proven with a second observation. */
  wantsObservation: boolean;
}

export function prove(observation: Observation, finder: WaitFinder): Proof {
  const analyze = (isAdmitted: (rank: number) => boolean): Analysis =>
    findCauses(
      buildWaitGraph({
        observation,
        finder,
        nodeStates: observation
          .ranks()
          .map((rank) => (isAdmitted(rank) ? provableNodeState(observation, rank) : 'free')),
        certainOnly: true,
      }),
    );
  const isConfirmed = confirmedRanks(observation.step);
  const candidate = analyze(() => true);
  const stuck = candidate.causes.length > 0 ? listNodes(candidate.stuckRanks) : [];
  if (stuck.every(isConfirmed)) return { ...candidate, wantsObservation: false };
  if (!stuck.some(isConfirmed)) return { causes: [], stuckRanks: new Uint8Array(0), wantsObservation: true };
  return { ...analyze(isConfirmed), wantsObservation: true };
}
