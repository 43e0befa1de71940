/** Folds the ranks that stand at one place. A step may have a million, so these make no object or text for a rank like its neighbour. */
import { appendRank, packRanks, type RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { rankStates, type RankState } from '../model/summary.ts';
import { programCallOf, type ProgramCall } from '../stacks/program-call.ts';
import { areShownRunning, shownStateOf, type StepState } from '../state/step-state.ts';
import { sleepOf, type RankSleep } from './sleep.ts';

/** Where ranks stand. Running, finished and unknown ones have no call. */
export interface RankPlace {
  state: RankState;
  sleep: RankSleep;
  call: string | null;
  site: string | null;
  /** Where their stacks show that a library has made the call for the program. */
  place: ProgramCall | null;
}

export interface AlikeRanks extends RankPlace {
  /** In order. */
  runs: RankRuns;
  count: number;
  firstRank: number;
}

export const hasCall = (state: RankState): boolean =>
  state !== 'running' && state !== 'finished' && state !== 'unknown';

/** Each rank's place in `rankStates`. */
export function shownStatesOf(step: StepState): Uint8Array {
  const { ranks, run } = step;
  const states = new Uint8Array(ranks.size).fill(rankStates.indexOf('unknown'));
  const running = rankStates.indexOf('running');
  for (const [index, own] of ranks.byHost) {
    const host = run.hosts[index];
    if (host && areShownRunning(step, host, own)) for (const rank of own.ranks) states[rank] = running;
    else for (const rank of own.ranks) states[rank] = rankStates.indexOf(shownStateOf(step, rank));
  }
  return states;
}

/** In the order of their first ranks. Ranks with different labels are kept apart. */
export function groupAlikeRanks(
  step: StepState,
  states: Uint8Array,
  labelOf: (rank: number) => string = () => '',
): AlikeRanks[] {
  const groups = new Map<string, AlikeRanks>();
  const withStacks = new RankSet(packRanks([...step.stacks.keys()]));
  let group: AlikeRanks | undefined;
  let lastLabel = '';
  for (let rank = 0; rank < states.length; rank++) {
    const state = rankStates[states[rank] ?? 0] ?? 'unknown';
    const isAtCall = hasCall(state);
    const call = isAtCall ? step.ranks.call(rank) : null;
    const site = isAtCall ? step.ranks.site(rank) : null;
    const place = isAtCall && withStacks.has(rank) ? programCallOf(step, rank) : null;
    const sleep = state === 'computing' ? sleepOf(step, rank, state) : null;
    const label = labelOf(rank);
    if (
      group?.state !== state ||
      group.call !== call ||
      group.site !== site ||
      group.place !== place ||
      group.sleep !== sleep ||
      label !== lastLabel
    ) {
      const key = `${state} ${sleep} ${call} ${site} ${place?.call} ${place?.site} ${label}`;
      group = groups.get(key) ?? { state, sleep, call, site, place, runs: [], count: 0, firstRank: rank };
      if (group.count === 0) groups.set(key, group);
      lastLabel = label;
    }
    appendRank(group.runs, rank);
    group.count++;
  }
  return [...groups.values()];
}
