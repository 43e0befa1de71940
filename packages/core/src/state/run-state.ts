import type { BenchState } from '../bench/state.ts';
import type { JobPlan, Output } from '../jobs/job.ts';
import type { Queue } from '../jobs/slurm.ts';
import type { RankDetail } from '../model/detail.ts';
import { isOpen, type Finding } from '../model/finding.ts';
import type { HistoryStep } from '../model/history.ts';
import type { Machine, Stack } from '../model/outside.ts';
import type { EndedBy, RunEnd } from '../model/ending.ts';
import type { Note, RunMeta, Warning } from '../model/run.ts';
import type { RankState, ShownState } from '../model/summary.ts';
import { RankColumns } from './rank-columns.ts';

/** A rank that entered or left a call this recently is shown as running, wherever the sample caught it. */
const RUNNING_WITHIN_MS = 1000;

export interface HostState {
  readonly name: string;
  readonly index: number;
  clockMs: number;
  answered: number;
  silent: boolean;
  /** The last fact taken from this host. */
  seq: number;
  machine: Machine | null;
}

export interface ObservedDetail {
  readonly detail: RankDetail;
  /** The latest round that had been requested when tables for this operation counter first arrived. */
  readonly round: number;
  /** Its host's clock when they came. */
  readonly clockMs: number;
}

/** All that is known of a run. Only `applyEvent` changes it. */
export interface RunState {
  readonly meta: RunMeta;
  readonly owner: string;
  world: number;
  /** The launcher's name for that world. */
  worldKey: string | undefined;
  library: string;
  ranks: RankColumns;
  readonly details: Map<number, ObservedDetail>;
  readonly stacks: Map<number, Stack>;
  readonly hosts: HostState[];
  readonly hostsByName: Map<string, HostState>;
  round: number;
  findings: Finding[];
  readonly warnings: Warning[];
  notes: Note[];
  history: readonly HistoryStep[];
  /** Null, unless this is an earlier moment of the run, made from its history. */
  pastMs: number | null;
  endedBy: EndedBy | null;
  end: RunEnd | null;
  bench: BenchState | null;
  isLaunched: boolean;
  job: JobPlan | null;
  queue: Queue | null;
  /** Null where it is not captured. */
  output: Output | null;
}

export function createRunState(meta: RunMeta, owner: string): RunState {
  return {
    meta,
    owner,
    world: 0,
    worldKey: undefined,
    library: '',
    ranks: new RankColumns(0),
    details: new Map(),
    stacks: new Map(),
    hosts: [],
    hostsByName: new Map(),
    round: 0,
    findings: [],
    warnings: [],
    notes: [],
    history: [],
    pastMs: null,
    endedBy: null,
    end: null,
    bench: null,
    isLaunched: false,
    job: null,
    queue: null,
    output: null,
  };
}

export function hostOf(run: RunState, rank: number): HostState | undefined {
  return run.hosts[run.ranks.hostIndex(rank)];
}

/** The rank's state as far as it can be vouched for: the ranks of a silent host are unknown. */
export function stateOf(run: RunState, rank: number): RankState {
  return run.end === null && hostOf(run, rank)?.silent ? 'unknown' : run.ranks.state(rank);
}

export function shownStateOf(run: RunState, rank: number): ShownState {
  const state = stateOf(run, rank);
  const isActive = state === 'computing' || state === 'waiting' || state === 'polling';
  const isLive = run.end === null && run.endedBy === null;
  return isLive && isActive && quietMs(run, rank) < RUNNING_WITHIN_MS ? 'running' : state;
}

/** How long the rank has gone without entering or leaving a call, by its own host's clock. */
export function quietMs(run: RunState, rank: number): number {
  const host = hostOf(run, rank);
  return host ? Math.max(0, host.clockMs - run.ranks.sinceMs(rank)) : 0;
}

/** The rank's tables, if they describe it as it is now. */
export function currentDetail(run: RunState, rank: number): RankDetail | undefined {
  const detail = run.details.get(rank)?.detail;
  return detail?.stable && detail.ops === run.ranks.ops(rank) ? detail : undefined;
}

export function countWatchedRanks(run: RunState): number {
  let watched = 0;
  for (let rank = 0; rank < run.ranks.size; rank++) {
    const state = run.ranks.state(rank);
    if (state !== 'unknown' && state !== 'unwatched') watched++;
  }
  return watched;
}

/** The rank's stack, if it has entered or left no call since. */
export function currentStack(run: RunState, rank: number): Stack | undefined {
  const stack = run.stacks.get(rank);
  return stack?.ops === run.ranks.ops(rank) ? stack : undefined;
}

/** The culprits of the open findings, each once. */
export function culpritsOf({ findings }: Pick<RunState, 'findings'>): Set<number> {
  return new Set(findings.filter(isOpen).flatMap(({ culprits }) => culprits));
}
