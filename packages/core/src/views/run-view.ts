import { isTimed } from '../bench/spec.ts';
import { benchOf } from '../bench/state.ts';
import { groupBy } from '../collections/memo.ts';
import { launchOf } from '../launch/spec.ts';
import { formatRanks, sortRanks } from '../formats/ranks.ts';
import { rankAdvisories, type Advisory } from '../model/advisory.ts';
import { unpackFinding, type Evidence, type UnpackedFinding } from '../model/finding.ts';
import type { EndedBy } from '../model/ending.ts';
import { packRanks, type RankRuns } from '../model/rank-runs.ts';
import type { Note, Order, Warning } from '../model/run.ts';
import type { ShownState } from '../model/summary.ts';
import { programCallOf, type ProgramCall } from '../stacks/program-call.ts';
import { countWatchedRanks, isInTrouble, quietMs, type StepState } from '../state/step-state.ts';
import { stateAt, statesOf, waitLevels, type WaitLevels } from './rank-codes.ts';
import { runListing, type RunListing } from './run-listing.ts';
import { setupDifferences } from '../diagnosis/setup-differences.ts';
import { sleepOf, type RankSleep } from './sleep.ts';
import { stepSummary, type StepSummary } from './steps.ts';
import { rankFindings, stepVerdict, type Verdict } from './verdict.ts';

const MAX_GROUPS = 24;
const MAX_STEPS = 100;
const MAX_ORDERS = 20;

export interface StepRow extends StepSummary {
  verdict: Verdict;
  /** False once it has been reduced to its totals. */
  hasRanks: boolean;
}

/** Ranks in the same state at the same call. Running and finished ranks each fold into one group. */
export interface RankGroup {
  state: ShownState;
  sleep: RankSleep;
  call: string | null;
  site: string | null;
  /** Where their stacks show that a library has made the call for the program. */
  place: ProgramCall | null;
  count: number;
  /** As ranges: `0-36,38-511`. */
  ranks: string;
  firstRank: number;
  longestQuietMs: number;
}

/** What the run page always shows. It holds two characters a rank, and no rank's tables. */
export interface RunView extends RunListing {
  /** The step whose ranks it shows, and whose `worldSize` it gives. Null where the run has none. */
  step: string | null;
  /** Of a run with many: this one, the first in trouble, and the last. */
  steps: StepRow[];
  /** Those that are not done first. */
  orders: Order[];
  library: string;
  endedBy: EndedBy | null;
  /** `jobs.get` has what was asked for. */
  isJob: boolean;
  /** Its time is sampled, which that of most benchmarks is not. */
  isTimed: boolean;
  /** Of all steps. */
  findings: UnpackedFinding[];
  advisories: Advisory[];
  warnings: Warning[];
  /** The ranks whose library or transport settings differ from the rest. */
  differences: Evidence[];
  hosts: { name: string; silent: boolean }[];
  /** The ranks of each of those hosts. */
  placement: RankRuns[];
  notes: Note[];
  /** Null, unless this is an earlier moment of the run. */
  pastMs: number | null;
  /** Read it with `stateAt`. */
  states: string;
  waits: WaitLevels;
  /** The smallest groups first, since the odd ranks out are the interesting ones. */
  groups: RankGroup[];
  omittedGroups: number;
}

export function runView(step: StepState): RunView {
  const { run } = step;
  const bench = benchOf(run);
  const states = statesOf(step);
  const groups = groupRanks(step, states);
  const ranksByHost = groupBy(step.ranks.reported, (rank) => step.ranks.hostIndex(rank));
  return {
    ...runListing(run),
    step: step.size > 0 ? step.id : null,
    steps: stepRows(step),
    worldSize: step.ranks.size,
    watchedRanks: Math.min(countWatchedRanks(step), step.ranks.size),
    library: step.library,
    endedBy: run.endedBy,
    isJob: launchOf(run) !== null,
    isTimed: bench === null || isTimed(bench.spec),
    orders: [...run.orders.values()]
      .toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done'))
      .slice(0, MAX_ORDERS),
    findings: rankFindings(run.findings).map(unpackFinding),
    advisories: rankAdvisories(run.advisories),
    warnings: run.warnings,
    differences: setupDifferences(step),
    hosts: run.hosts.map(({ name, silent }) => ({
      name,
      silent: (silent || run.isLost) && run.end === null,
    })),
    placement: run.hosts.map(({ index }) => packRanks(sortRanks(ranksByHost.get(index) ?? []))),
    notes: run.notes,
    pastMs: step.pastMs,
    states,
    waits: waitLevels(step, states),
    groups: groups.slice(0, MAX_GROUPS),
    omittedGroups: Math.max(0, groups.length - MAX_GROUPS),
  };
}

function stepRows(shown: StepState): StepRow[] {
  const all = [...shown.run.steps.values()];
  const listed = new Set([
    shown,
    ...all.filter(isInTrouble).slice(0, MAX_STEPS / 2),
    ...all.slice(-MAX_STEPS / 2),
  ]);
  return all
    .filter((step) => listed.has(step))
    .map((step) => ({ ...stepSummary(step), verdict: stepVerdict(step), hasRanks: step.ranks.size > 0 }));
}

function groupRanks(step: StepState, states: string): RankGroup[] {
  const groups = new Map<string, Omit<RankGroup, 'count' | 'ranks'> & { members: number[] }>();
  for (let rank = 0; rank < states.length; rank++) {
    const state = stateAt(states, rank);
    const folds = state === 'running' || state === 'finished' || state === 'unknown';
    const call = folds ? null : step.ranks.call(rank);
    const site = folds ? null : step.ranks.site(rank);
    const place = folds ? null : programCallOf(step, rank);
    const sleep = sleepOf(step, rank, state);
    const key = folds
      ? state
      : `${state} ${sleep} ${call} ${site}${place ? ` ${place.call} ${place.site}` : ''}`;
    const group = groups.get(key) ?? {
      state,
      sleep,
      call,
      site,
      place,
      firstRank: rank,
      longestQuietMs: 0,
      members: [],
    };
    if (group.members.push(rank) === 1) groups.set(key, group);
    if (!folds) group.longestQuietMs = Math.max(group.longestQuietMs, quietMs(step, rank));
  }
  return [...groups.values()]
    .map(({ members, ...group }) => ({ ...group, count: members.length, ranks: formatRanks(members) }))
    .toSorted((a, b) => a.count - b.count || a.firstRank - b.firstRank);
}
