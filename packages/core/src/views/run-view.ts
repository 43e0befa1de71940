import { countUp } from '../collections/lists.ts';
import { groupBy } from '../collections/memo.ts';
import { formatRanks } from '../formats/ranks.ts';
import type { Evidence, Finding } from '../model/finding.ts';
import type { EndedBy } from '../model/ending.ts';
import { packRanks, type RankRuns } from '../model/rank-runs.ts';
import type { Note, Warning } from '../model/run.ts';
import type { ShownState } from '../model/summary.ts';
import { quietMs, shownStateOf, type RunState } from '../state/run-state.ts';
import { encodeStates, waitLevels, type WaitLevels } from './rank-codes.ts';
import { runListing, type RunListing } from './run-listing.ts';
import { setupDifferences } from './setup-differences.ts';
import { rankFindings } from './verdict.ts';

const MAX_GROUPS = 24;

/** Ranks in the same state at the same call. Running and finished ranks each fold into one group. */
export interface RankGroup {
  state: ShownState;
  call: string | null;
  site: string | null;
  count: number;
  /** As ranges: `0-36,38-511`. */
  ranks: string;
  firstRank: number;
  longestQuietMs: number;
}

/** What the run page always shows. It holds two characters a rank, and no rank's tables. */
export interface RunView extends RunListing {
  library: string;
  endedBy: EndedBy | null;
  /** `jobs.get` has what was asked for. */
  isJob: boolean;
  findings: Finding[];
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

export function runView(run: RunState): RunView {
  const states = countUp(run.ranks.size).map((rank) => shownStateOf(run, rank));
  const groups = groupRanks(run, states);
  const ranksByHost = groupBy(states.keys(), (rank) => run.ranks.hostIndex(rank));
  return {
    ...runListing(run),
    library: run.library,
    endedBy: run.endedBy,
    isJob: run.job !== null,
    findings: rankFindings(run.findings),
    warnings: run.warnings,
    differences: setupDifferences(run),
    hosts: run.hosts.map(({ name, silent }) => ({ name, silent: silent && run.end === null })),
    placement: run.hosts.map(({ index }) => packRanks(ranksByHost.get(index) ?? [])),
    notes: run.notes,
    pastMs: run.pastMs,
    states: encodeStates(states),
    waits: waitLevels(run, states),
    groups: groups.slice(0, MAX_GROUPS),
    omittedGroups: Math.max(0, groups.length - MAX_GROUPS),
  };
}

function groupRanks(run: RunState, states: ShownState[]): RankGroup[] {
  const groups = new Map<string, Omit<RankGroup, 'count' | 'ranks'> & { members: number[] }>();
  states.forEach((state, rank) => {
    const folds = state === 'running' || state === 'finished' || state === 'unknown';
    const call = folds ? null : run.ranks.call(rank);
    const site = folds ? null : run.ranks.site(rank);
    const key = `${state} ${call} ${site}`;
    const group = groups.get(key) ?? { state, call, site, firstRank: rank, longestQuietMs: 0, members: [] };
    groups.set(key, group);
    group.members.push(rank);
    if (!folds) group.longestQuietMs = Math.max(group.longestQuietMs, quietMs(run, rank));
  });
  return [...groups.values()]
    .map(({ members, ...group }) => ({ ...group, count: members.length, ranks: formatRanks(members) }))
    .toSorted((a, b) => a.count - b.count || a.firstRank - b.firstRank);
}
