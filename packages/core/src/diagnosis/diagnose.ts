/** From a run's state to what is wrong with it. Pure, and linear in ranks. docs/findings.md gives the rules in words. */
import { sortRanks } from '../formats/ranks.ts';
import type { Conclusion } from '../model/finding.ts';
import type { RunState } from '../state/run-state.ts';
import { findFaults, type Faults } from './below/faults.ts';
import { findCauses, findFinalizeCauses, type Analysis, type Cause } from './causes.ts';
import { explainAll } from './explain.ts';
import { findStuck, reach, reverseEdges } from './graph.ts';
import { Observation } from './observation.ts';
import { hostSilent } from './rules/host-silent.ts';
import { apparentStance, confirmedRanks, provableStance, suspectStances, type Stance } from './stances.ts';
import { buildWaitGraph, type WaitGraph } from './wait-graph.ts';
import { WaitFinder } from './waits.ts';

export interface Diagnosis {
  conclusions: Conclusion[];
  /** A proof lacks only its second observation. */
  wantsObservation: boolean;
}

type Build = (stanceOf: (rank: number) => Stance, certainOnly: boolean) => WaitGraph;

export function diagnose(run: RunState): Diagnosis {
  const observation = new Observation(run);
  const finder = new WaitFinder(observation);
  const build: Build = (stanceOf, certainOnly) =>
    buildWaitGraph({ observation, finder, stanceOf, certainOnly });

  const { proof, wantsObservation } = prove(observation, build);
  const suspicions = suspect(observation, build, proof, findFaults(observation, finder));
  const silence = [hostSilent(observation) ?? []].flat();
  if (proof.causes.length + suspicions.length === 0) return { conclusions: silence, wantsObservation };

  const waitingOn = createWaiterSearch(observation, build);
  const conclude = (causes: Cause[], certainty: Conclusion['certainty']): Conclusion[] =>
    explainAll(observation, causes).map(({ explanation, involved }) => ({
      ...explanation,
      certainty,
      waiting: waitingOn(explanation.culprits, involved),
    }));
  return {
    conclusions: [...conclude(proof.causes, 'proven'), ...conclude(suspicions, 'suspected'), ...silence],
    wantsObservation,
  };
}

function prove(observation: Observation, build: Build): { proof: Analysis; wantsObservation: boolean } {
  const isConfirmed = confirmedRanks(observation.run);
  const candidate = findCauses(build((rank) => provableStance(observation, rank), true));
  if (candidate.causes.length === 0 || [...candidate.stuckRanks].every(isConfirmed)) {
    return { proof: candidate, wantsObservation: false };
  }
  const proof = findCauses(
    build((rank) => (isConfirmed(rank) ? provableStance(observation, rank) : 'free'), true),
  );
  return { proof, wantsObservation: true };
}

function suspect(observation: Observation, build: Build, proof: Analysis, faults: Faults): Cause[] {
  const stanceOf = suspectStances(observation);
  const isExplained = (rank: number): boolean =>
    faults.explained.has(rank) || (proof.stuckRanks.has(rank) && !observation.hasFinalized(rank));
  const graph = build((rank) => (isExplained(rank) ? 'explained' : stanceOf(rank)), false);
  const { causes } = findCauses(graph);
  const atEnd = faults.explained.size > 0 ? [] : findFinalizeCauses(observation, graph, causes);
  return [...faults.causes, ...causes, ...atEnd];
}

/** Returns a search for the ranks that wait behind some culprits, however recently they began to. */
function createWaiterSearch(
  observation: Observation,
  build: Build,
): (culprits: number[], involved: number[]) => number[] {
  const graph = build((rank) => apparentStance(observation, rank), false);
  const waiters = reverseEdges(findStuck(graph.nodes));
  const finalizing = observation.ranks().filter((rank) => observation.run.ranks.state(rank) === 'finalizing');
  return (culprits, involved) => {
    const starts = [...culprits, ...involved].flatMap((rank) => graph.ranks.get(rank) ?? []);
    const behind = [...reach(starts, (node) => waiters.get(node) ?? [])].flatMap((node) => node.rank ?? []);
    const blamed = new Set(culprits);
    return sortRanks([...behind, ...finalizing].filter((rank) => !blamed.has(rank)));
  };
}
