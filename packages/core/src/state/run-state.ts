import type { Advisory } from '../model/advisory.ts';
import type { RankDetail } from '../model/detail.ts';
import type { EndedBy, RunEnd } from '../model/ending.ts';
import type { Socket } from '../model/fabric.ts';
import type { Finding } from '../model/finding.ts';
import type { HistoryEntry } from '../model/history.ts';
import type { HostTime } from '../model/host-time.ts';
import type { Job, Queue } from '../model/job.ts';
import type { Machine, Stack } from '../model/outside.ts';
import type { Attachment, Note, Order, Output, RunMeta, StepInfo, Warning } from '../model/run.ts';
import type { SourceExcerpt } from '../model/source.ts';
import type { TimeEntry, TimeSummary } from '../model/time.ts';
import { EarlierStacks } from './earlier-stacks.ts';
import { RankColumns } from './rank-columns.ts';
import { StepOutlines } from './step-outlines.ts';

export interface HostState {
  readonly name: string;
  readonly index: number;
  clockMs: HostTime;
  /** The latest observation round that it has answered in full. */
  answered: number;
  silent: boolean;
  machine: Machine | null;
}

export interface ObservedDetail {
  readonly detail: RankDetail;
  /** The latest round that had been requested when tables for this operation counter first arrived. */
  readonly round: number;
  /** Its host's clock when they came. */
  readonly clockMs: number;
  /** Sockets that were still open when the step had a finding. A job is ended host by host, which closes them. */
  readonly closedAfterFinding?: Socket[];
}

/** One MPI world, which is what the diagnosis and the views look at. */
export interface StepState extends StepInfo {
  readonly run: RunState;
  /** Of size 0 once the step has been reduced to its totals. */
  ranks: RankColumns;
  /** Whole tables. Where a rank also has an outline, that is the later. */
  readonly details: Map<number, ObservedDetail>;
  outlines: StepOutlines;
  /** Each rank's latest. */
  readonly stacks: Map<number, Stack>;
  earlierStacks: EarlierStacks;
  findings: Finding[];
  history: readonly (HistoryEntry & { seq: number })[];
  time: readonly (TimeEntry & { seq: number })[];
  /** It outlasts the step's ranks and entries. An earlier moment has none. */
  timeTotal: TimeSummary | null;
  /** Null, unless this is an earlier moment of the step, made from its history. */
  pastMs: number | null;
  /** Such a moment counts operations in its own way, and has this count for each rank's latest stack. */
  pastStackOps?: Map<number, number>;
}

/** All that is known of a run. Only the reducer changes it. */
export interface RunState {
  readonly meta: RunMeta;
  readonly owner: string;
  /** Its coordinator is elsewhere, and this is a copy that follows the log. */
  readonly isMirror: boolean;
  /** Counts the events that changed something. */
  seq: number;
  /** The number of the event that last changed each part. A part that is no object goes by its name. */
  readonly seqOf: { objects: WeakMap<object, number>; names: Map<string, number> };
  /** How far a mirror holds its coordinator's log. */
  checkpoint: number;
  /** In the order in which they began. */
  readonly steps: Map<string, StepState>;
  readonly hosts: HostState[];
  readonly hostsByName: Map<string, HostState>;
  /** How often every host has been asked for a fresh observation. It means something only to the coordinator that asked. */
  round: number;
  findings: Finding[];
  advisories: Advisory[];
  readonly warnings: Warning[];
  notes: Note[];
  readonly orders: Map<string, Order>;
  readonly attachments: Map<string, Attachment>;
  /** By `sourceKey`. */
  readonly sources: Map<string, SourceExcerpt>;
  job: Job | null;
  queue: Queue | null;
  /** Null where it is not captured. */
  output: Output | null;
  endedBy: EndedBy | null;
  end: RunEnd | null;
  isLost: boolean;
  /** It is shown from a file, as it was when that was written. */
  isRecording: boolean;
}

export function createRunState(meta: RunMeta, owner: string, isMirror = false): RunState {
  return {
    meta,
    owner,
    isMirror,
    seq: 0,
    seqOf: { objects: new WeakMap(), names: new Map() },
    checkpoint: 0,
    steps: new Map(),
    hosts: [],
    hostsByName: new Map(),
    round: 0,
    findings: [],
    advisories: [],
    warnings: [],
    notes: [],
    orders: new Map(),
    attachments: new Map(),
    sources: new Map(),
    job: null,
    queue: null,
    output: null,
    endedBy: null,
    end: null,
    isLost: false,
    isRecording: false,
  };
}

export function createStepState(run: RunState, info: StepInfo): StepState {
  const ranks = new RankColumns(info.size);
  return {
    ...info,
    run,
    ranks,
    details: new Map(),
    outlines: new StepOutlines(info.size),
    stacks: new Map(),
    earlierStacks: new EarlierStacks(),
    findings: [],
    history: [],
    time: [],
    timeTotal: null,
    pastMs: null,
  };
}

/** Notes that the present event has changed it. */
export function numbered<Part extends object>(run: RunState, part: Part): Part {
  run.seqOf.objects.set(part, run.seq);
  return part;
}

export function infoOf(step: StepInfo): StepInfo {
  const { id, key, size, library, command, outcome, watchedRanks, links, isTentative, isTotalsOnly } = step;
  const flags = { ...(isTentative && { isTentative }), ...(isTotalsOnly && { isTotalsOnly }) };
  return {
    id,
    key,
    size,
    library,
    command,
    outcome,
    watchedRanks,
    ...(links?.length && { links }),
    ...flags,
    // It alone can turn false again, which a reader must be told.
    ...(step.isUndiagnosed !== undefined && { isUndiagnosed: step.isUndiagnosed }),
  };
}

/** It never reported an end, and nobody reports on it now. */
export function isLost({ end, isLost: hasNoContact, hosts }: RunState): boolean {
  return end === null && (hasNoContact || (hosts.length > 0 && hosts.every(({ silent }) => silent)));
}
