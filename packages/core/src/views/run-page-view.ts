import { isTimed } from '../bench/spec.ts';
import { benchOf } from '../bench/state.ts';
import { keptWhile } from '../collections/memo.ts';
import { launchOf } from '../launch/spec.ts';
import { outputLabelsOf, type OutputLabels } from '../formats/output-labels.ts';
import { formatRanks, sortRanks } from '../formats/ranks.ts';
import { packAdvisory, rankAdvisories, type Advisory, type PackedAdvisory } from '../model/advisory.ts';
import { packEvidence, type Finding, type PackedEvidence } from '../model/finding.ts';
import type { EndedBy } from '../model/ending.ts';
import { packRanks, type RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import type { Note, Order, Warning } from '../model/run.ts';
import { countWatchedRanks, isInTrouble, quietMs, type StepState } from '../state/step-state.ts';
import { groupAlikeRanks, hasCall, shownStatesOf, type AlikeRanks, type RankPlace } from './alike-ranks.ts';
import { foldStates, waitLevels } from './rank-codes.ts';
import { runListing, type RunListing } from './run-listing.ts';
import { setupDifferences } from '../diagnosis/setup-differences.ts';
import { setupsVersionOf } from './settings-view.ts';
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
export interface RankGroup extends RankPlace {
  count: number;
  /** As ranges: `0-36,38-511`. */
  ranks: string;
  firstRank: number;
  longestQuietMs: number;
}

/** What the run page always shows. Its sets of ranks are ranges, and it holds no rank's tables. */
export interface RunPageView extends RunListing {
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
  outputLabels: OutputLabels | null;
  /** Of all steps. */
  findings: Finding[];
  advisories: PackedAdvisory[];
  warnings: Warning[];
  /** The ranks whose library or transport settings differ from the rest. */
  differences: PackedEvidence[];
  hosts: { name: string; silent: boolean }[];
  /** The ranks of each of those hosts. */
  placement: RankRuns[];
  notes: Note[];
  /** Null, unless this is an earlier moment of the run. */
  pastMs: number | null;
  /** After `unfoldCodes`, read these two with `stateAt` and `waitLevelAt`. */
  foldedStates: string;
  foldedWaitLevels: string;
  longestWaitMs: number;
  /** The smallest groups first, since the odd ranks out are the interesting ones. */
  groups: RankGroup[];
  omittedGroups: number;
}

export function runPageView(step: StepState): RunPageView {
  const { run } = step;
  const bench = benchOf(run);
  const states = shownStatesOf(step);
  const groups = groupAlikeRanks(step, states).toSorted((a, b) => a.count - b.count);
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
    outputLabels: outputLabelsOf(run.meta.command, run.steps),
    orders: [...run.orders.values()]
      .toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done'))
      .slice(0, MAX_ORDERS),
    findings: rankFindings(run.findings),
    advisories: rankAdvisories(run.advisories).map(packedOnce),
    warnings: run.warnings,
    differences: differencesOf(step),
    hosts: run.hosts.map(({ name, silent }) => ({
      name,
      silent: (silent || run.isLost) && run.end === null,
    })),
    placement: placementOf(step),
    notes: run.notes,
    pastMs: step.pastMs,
    foldedStates: foldStates(states),
    ...waitLevels(step, states),
    groups: groups.slice(0, MAX_GROUPS).map((group) => describeGroup(step, group)),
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

function describeGroup(step: StepState, { runs, ...group }: AlikeRanks): RankGroup {
  let longestQuietMs = 0;
  for (const [first, count, stride] of hasCall(group.state) ? runs : [])
    for (let at = 0; at < count; at++)
      longestQuietMs = Math.max(longestQuietMs, quietMs(step, first + at * stride));
  return { ...group, longestQuietMs, ranks: formatRanks(new RankSet(runs)) };
}

const packedOnce = keptWhile(
  (advisory: Advisory) => packAdvisory(advisory),
  () => 0,
);

/** A rank stays on its host. */
export const placementOf = keptWhile(
  ({ run, ranks }: StepState) =>
    run.hosts.map(({ index }) => packRanks(sortRanks(ranks.byHost.get(index)?.ranks ?? []))),
  ({ run, ranks }) => `${run.hosts.length} ${ranks.reported.length}`,
);

const differencesOf = keptWhile(
  (step: StepState) => setupDifferences(step).map(packEvidence),
  setupsVersionOf,
);
