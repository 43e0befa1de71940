/** Rebuilds a step as it was at an entry of its history, so that every view of the present also shows the past. */
import { LAUNCH_PLAN } from '../launch/spec.ts';
import type { HistoryEntry } from '../model/history.ts';
import { toHostTime } from '../model/host-time.ts';
import type { Output } from '../model/run.ts';
import { forEachRank } from '../state/history-changes.ts';
import { applyEvent } from '../state/reducer.ts';
import {
  createRunState,
  createStepState,
  infoOf,
  type RunState,
  type StepState,
} from '../state/run-state.ts';
import { stacksOf } from '../state/step-state.ts';

/** A page asks for the same moment once for each of its views, four times a second. */
const lastMade = new WeakMap<StepState, { entry: HistoryEntry; past: StepState }>();

/** At the last entry that is not later than `atMs`. Only the notes are today's. */
export function stepAt(step: StepState, atMs: number): StepState {
  const index = Math.max(
    0,
    step.history.findLastIndex((entry) => entry.atMs <= atMs),
  );
  const entry = step.history[index];
  const isEnd = step.outcome !== null && step.ranks.reported.length > 0 && index === step.history.length - 1;
  if (!entry || isEnd) return step;

  const known = lastMade.get(step);
  const past = known?.entry === entry ? known.past : rebuild(step, step.history.slice(0, index + 1), entry);
  lastMade.set(step, { entry, past });
  past.run.notes = step.run.notes;
  return past;
}

function rebuild(step: StepState, entries: HistoryEntry[], last: HistoryEntry): StepState {
  const { meta, owner, warnings, attachments, job, queue, output } = step.run;
  const run: RunState = {
    ...createRunState(meta, owner),
    warnings: warnings.slice(0, last.warningCount),
    // A launch's plan is the hub's own, so the coordinator has not counted it.
    attachments: new Map([
      ...[...attachments].filter(([id]) => id !== LAUNCH_PLAN).slice(0, last.attachmentCount),
      ...[...attachments].filter(([id]) => id === LAUNCH_PLAN),
    ]),
    endedBy: last.endedBy,
    job,
    queue,
    output: outputAt(output, last.outputEnd),
  };
  const time = step.time.filter(({ atMs }) => atMs <= last.atMs);
  const past = { ...createStepState(run, infoOf(step)), outcome: null, pastMs: last.atMs, time };
  // Only an advisory's latest words are kept.
  run.advisories = step.run.advisories
    .filter(({ id }) => time.at(-1)?.advisories.includes(id))
    .map((advisory) => ({ ...advisory, status: 'open', withdrawnAt: null }));
  run.steps.set(past.id, past);
  for (const finding of new Map(
    entries.flatMap(({ findings }) => findings).map((each) => [each.id, each]),
  ).values())
    applyEvent(run, { type: 'finding', finding });
  putRanks(past, step, entries);
  putTables(past, entries);
  putStacks(past, step, entries);
  return past;
}

/** The history keeps no operation counters. The start of a spell tells it from every other as well. */
const opsOf = (sinceMs: number | null): number => (sinceMs === null ? 0 : sinceMs + 1);

const UNPLACED = { pid: 0, setup: 0 };

function putRanks(past: StepState, step: StepState, entries: HistoryEntry[]): void {
  const clockMs = past.pastMs ?? 0;
  const hostIndexes = new Int32Array(past.ranks.size).fill(-1);
  for (const [name, ranks] of new Map(
    entries.flatMap(({ placed }) => placed).map((each) => [each.host, each.ranks]),
  )) {
    const machine = step.run.hostsByName.get(name)?.machine ?? null;
    const host = {
      name,
      index: past.run.hosts.length,
      clockMs: toHostTime(clockMs),
      answered: 0,
      silent: true,
      machine,
    };
    past.run.hosts.push(host);
    past.run.hostsByName.set(name, host);
    forEachRank(ranks, (rank) => (hostIndexes[rank] = host.index));
  }

  const isSet = new Uint8Array(past.ranks.size);
  let unset = past.ranks.size;
  for (const change of entries.flatMap(({ changes }) => changes).toReversed()) {
    if (unset === 0) break;
    const { ranks, peers, call, site, tag, bytes } = change;
    const [state, sinceMs] =
      change.state === 'running' ? (['computing', clockMs] as const) : [change.state, change.sinceMs];
    const ops = opsOf(change.sinceMs);
    forEachRank(ranks, (rank, index) => {
      if (isSet[rank]) return;
      isSet[rank] = 1;
      unset--;
      const host = past.run.hosts[hostIndexes[rank] ?? -1];
      const { pid, setup } = host ? step.ranks.get(rank) : UNPLACED;
      const peer = peers[peers.length === 1 ? 0 : index] ?? null;
      // Written out, since a spread costs seconds for a million ranks.
      past.ranks.set(
        { rank, pid, state, ops, completed: 0, sinceMs, call, peer, tag, bytes, site, setup },
        host?.index ?? -1,
      );
      if (host && state !== 'unknown') host.silent = false;
    });
  }
  // A silent host's ranks are unknown through their host. They were watched all the same.
  hostIndexes.forEach((index, rank) => {
    if (past.run.hosts[index]?.silent)
      past.ranks.set(Object.assign(past.ranks.get(rank), { state: 'computing' }), index);
  });
}

function putTables(past: StepState, entries: HistoryEntry[]): void {
  for (const { tables, counters } of entries) {
    for (const { rank, sinceMs, detail } of tables)
      past.details.set(rank, { detail: { ...detail, ops: opsOf(sinceMs) }, round: 0, clockMs: 0 });
    for (const { rank, clockMs, queues, callbacks } of counters) {
      const detail = past.details.get(rank)?.detail;
      if (detail) past.details.set(rank, { detail: { ...detail, queues, callbacks }, round: 0, clockMs });
    }
  }
}

function putStacks(past: StepState, step: StepState, entries: HistoryEntry[]): void {
  const later = step.history.slice(entries.length);
  const retaken = new Set(later.flatMap(({ stacks }) => stacks).map(({ rank }) => rank));
  const told = new Map(entries.flatMap(({ stacks }) => stacks).map((each) => [each.rank, each]));
  past.pastStackOps = new Map();
  for (const { rank, sinceMs, clockMs } of told.values()) {
    const kept = stacksOf(step, rank);
    const latestMs = clockMs ?? (retaken.has(rank) ? undefined : kept.at(-1)?.clockMs);
    for (const stack of kept.slice(0, kept.findIndex((each) => each.clockMs === latestMs) + 1)) {
      past.earlierStacks.replace(past.stacks.get(rank), stack);
      past.stacks.set(rank, stack);
    }
    past.pastStackOps.set(rank, opsOf(sinceMs));
  }
}

function outputAt(output: Output | null, end: number | null): Output | null {
  if (!output) return null;
  const sinceThen = output.end - (end ?? 0);
  return { end: end ?? 0, text: output.text.slice(0, Math.max(0, output.text.length - sinceThen)) };
}
