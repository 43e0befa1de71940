/** From a run's state to what is wrong with it. Pure, and linear in ranks. docs/findings.md gives the rules in words. */
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { truncate } from '../formats/text.ts';
import type { Conclusion } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import type { RunState } from '../state/run-state.ts';
import { findCauses, findFinalizeCauses, type Analysis, type Cause } from './causes.ts';
import { findStuck, reach, reverseEdges } from './graph.ts';
import { groupBy } from '../collections/memo.ts';
import { Observation } from './observation.ts';
import { hostSilent } from './rules/host-silent.ts';
import { rules } from './rules/index.ts';
import type { Explanation } from './rules/rule.ts';
import { apparentStance, confirmedRanks, provableStance, suspectStances, type Stance } from './stances.ts';
import { buildWaitGraph, type WaitGraph } from './wait-graph.ts';
import { WaitFinder } from './waits.ts';

/** Of each certainty. It also bounds the walks that find who waits. */
const MAX_CONCLUSIONS = 16;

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
  const suspicions = suspect(observation, build, proof);
  const silence = [hostSilent(observation) ?? []].flat();
  if (proof.causes.length + suspicions.length === 0) return { conclusions: silence, wantsObservation };

  const waitingOn = createWaiterSearch(observation, build);
  const conclude = (causes: Cause[], certainty: Conclusion['certainty']): Conclusion[] =>
    explainAll(observation, causes).map(({ explanation, involved }) => ({
      ...explanation,
      summary: truncate(explanation.summary, limits.textLength),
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

function suspect(observation: Observation, build: Build, proof: Analysis): Cause[] {
  const stanceOf = suspectStances(observation);
  const isExplained = (rank: number): boolean =>
    proof.stuckRanks.has(rank) && !observation.hasFinalized(rank);
  const graph = build((rank) => (isExplained(rank) ? 'explained' : stanceOf(rank)), false);
  const { causes } = findCauses(graph);
  return [...causes, ...findFinalizeCauses(observation, graph, causes)];
}

interface Explained {
  explanation: Explanation;
  involved: number[];
}

/** One bug can strike many separate groups of ranks. Causes of one kind at the same calls give one finding. */
function explainAll(observation: Observation, causes: Cause[]): Explained[] {
  const explained = causes.flatMap((cause) => {
    const explanation = rules.reduce<Explanation | undefined>(
      (found, rule) => found ?? rule(cause, observation),
      undefined,
    );
    const calls = [
      ...new Set(cause.waits.map(({ operation }) => `${operation.call} ${operation.site}`)),
    ].toSorted();
    return explanation ? [{ explanation, cause, signature: [explanation.kind, ...calls].join() }] : [];
  });
  const lowestFirst = explained.toSorted(
    (a, b) => (a.explanation.culprits[0] ?? 0) - (b.explanation.culprits[0] ?? 0),
  );
  return [...groupBy(lowestFirst, ({ signature }) => signature).values()]
    .slice(0, MAX_CONCLUSIONS)
    .flatMap((alike) => {
      const [first, ...rest] = alike.map(({ explanation }) => explanation);
      if (!first) return [];
      const others = sortRanks(rest.flatMap(({ culprits }) => culprits));
      const more =
        others.length > 0 ? [{ text: `The same has happened to ${nameRanks(others)}.`, ranks: others }] : [];
      return {
        explanation: {
          ...first,
          culprits: sortRanks([...first.culprits, ...others]),
          evidence: [...first.evidence, ...more],
        },
        involved: alike.flatMap(({ cause }) => cause.waits.map((wait) => wait.rank)),
      };
    });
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
