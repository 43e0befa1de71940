/** From a run's state to what is wrong with it. Pure, and linear in ranks. docs/findings.md gives the rules in words. */
import type { Conclusion } from '../model/finding.ts';
import { fromHostTime } from '../model/host-time.ts';
import { currentTraits, type StepState } from '../state/step-state.ts';
import { withBlockedJob } from './blocked-job.ts';
import { findFaults, type Faults } from './faults.ts';
import { findCauses, findFinalizeCauses, type Analysis, type Cause } from './causes.ts';
import { explainAll } from './explain.ts';
import { listNodes, type NodeSet } from './graph.ts';
import { Observation } from './observation.ts';
import { prove } from './proof.ts';
import { hostSilent } from './rules/host-silent.ts';
import { apparentNodeState, suspectNodeStates, type NodeState } from './node-states.ts';
import { buildWaitGraph, type WaitGraph } from './wait-graph.ts';
import { WaitFinder } from './wait-finder.ts';
import type { Wait } from './waits.ts';
import type { Wanted } from './wants.ts';

export interface Diagnosis {
  conclusions: Conclusion[];
  /** A proof lacks only its second observation. */
  wantsObservation: boolean;
  /** Nothing unless some ranks' tables are outlines. */
  wanted?: Wanted | undefined;
}

/** Of a step that is calm. */
export const CALM: Diagnosis = { conclusions: [], wantsObservation: false };

type Build = (nodeStateOf: (rank: number) => NodeState) => WaitGraph;

export function diagnose(step: StepState): Diagnosis {
  if (isCalm(step)) return CALM;
  const observation = new Observation(step);
  const silence = [hostSilent(observation) ?? []].flat();
  const finder = new WaitFinder(observation);
  let built: WaitGraph | undefined;
  // Once all ranks are overdue, the suspicion's graph is also the one that shows who waits.
  const build: Build = (nodeStateOf) => {
    const nodeStates = observation.ranks().map(nodeStateOf);
    if (built?.nodeStates.every((nodeState, rank) => nodeState === nodeStates[rank])) return built;
    return (built = buildWaitGraph({ observation, finder, nodeStates, certainOnly: false }));
  };

  const { wantsObservation, ...proof } = prove(observation, finder);
  const suspicions = hasOverdueRank(step)
    ? suspect(observation, build, proof, findFaults(observation, finder))
    : [];
  if (proof.causes.length + suspicions.length === 0)
    return { conclusions: silence, wantsObservation, wanted: observation.wanted };

  const waitingOn = createWaiterSearch(observation, build);
  const conclude = (causes: Cause[], certainty: Conclusion['certainty']): Conclusion[] =>
    explainAll(observation, causes, certainty === 'suspected').map(({ explanation, involved }) => ({
      ...explanation,
      certainty,
      waiting: waitingOn(explanation.culprits, involved),
    }));
  return {
    conclusions: [...conclude(proof.causes, 'proven'), ...conclude(suspicions, 'suspected'), ...silence],
    wantsObservation,
    wanted: observation.wanted,
  };
}

/**
 * A proof needs some rank's tables, a suspicion some rank that is overdue, and any other finding a silent host. Most steps have
 * none of these, most of the time. It costs by the hosts, where their ranks run.
 */
export function isCalm(step: StepState): boolean {
  const { ranks, run } = step;
  for (const [index, own] of ranks.byHost) {
    if (run.hosts[index]?.silent !== false) return false;
    if (!ranks.totalsOf(own).areRunning && own.ranks.some((rank) => currentTraits(step, rank))) return false;
  }
  return !hasOverdueRank(step);
}

function hasOverdueRank({ ranks, run }: StepState): boolean {
  for (const [index, own] of ranks.byHost) {
    const host = run.hosts[index];
    if (host && fromHostTime(host.clockMs) - ranks.totalsOf(own).earliestSinceMs >= run.meta.stallAfterMs)
      return true;
  }
  return false;
}

function suspect(observation: Observation, build: Build, proof: Analysis, faults: Faults): Cause[] {
  const nodeStateOf = suspectNodeStates(observation);
  const isExplained = (rank: number): boolean =>
    (faults.explained.size > 0 && faults.explained.has(rank)) ||
    (proof.stuckRanks[rank] === 1 && !observation.hasFinalized(rank));
  const graph = build((rank) => (isExplained(rank) ? 'explained' : nodeStateOf(rank)));
  const { causes } = findCauses(graph);
  const atEnd = faults.explained.size > 0 ? [] : findFinalizeCauses(observation, graph, causes);
  return withBlockedJob(observation, [...faults.causes, ...causes, ...atEnd]);
}

/** Returns a search for the ranks that wait behind some culprits, however recently they began to. */
function createWaiterSearch(
  observation: Observation,
  build: Build,
): (culprits: number[], involved: Wait[][]) => number[] {
  const { ranks } = observation.step;
  let apparent: WaitGraph | undefined;
  function search(starts: number[]): NodeSet {
    const { graph, nodeStates, stuck } = (apparent ??= build((rank) => apparentNodeState(observation, rank)));
    return graph.findBehind(
      starts.filter((rank) => (nodeStates[rank] ?? 'free') !== 'free'),
      stuck,
    );
  }

  return (culprits, involved) => {
    const known = new Uint8Array(ranks.size);
    for (const waits of involved) for (const { rank } of waits) known[rank] = 1;
    for (const rank of culprits) known[rank] = 1;
    const behind = known.includes(0) ? search(listNodes(known)) : known;
    if (ranks.count('finalizing') > 0)
      for (let rank = 0; rank < ranks.size; rank++) if (ranks.state(rank) === 'finalizing') behind[rank] = 1;
    for (const rank of culprits) behind[rank] = 0;
    return listNodes(behind.subarray(0, ranks.size));
  };
}
