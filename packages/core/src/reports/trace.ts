/** A run's history in the JSON Trace Event Format, which Perfetto opens: a process for each host, and a thread for each rank. */
import { formatRanks } from '../formats/ranks.ts';
import { efficiencyFigures } from '../formats/time.ts';
import { isOpen } from '../model/finding.ts';
import { spellsOf, type Spell } from '../state/history-changes.ts';
import type { HistoryEntry } from '../model/history.ts';
import { isInsideMpi } from '../model/summary.ts';
import type { TimeEntry } from '../model/time.ts';
import { culpritsOf, type StepState } from '../state/step-state.ts';
import { findingSpans } from '../views/timeline-view.ts';
import { nameState } from '../views/sleep.ts';

/** Past this, only culprits and the lowest ranks get a track. */
const MAX_SLICES = 200_000;
/** The process that holds the findings, the advisories and the step's own counters. */
const RUN_PID = 1;

type TraceEvent = { ph: string; name: string; pid: number; tid?: number; ts?: number } & Record<
  string,
  unknown
>;

interface Tracks {
  has(rank: number): boolean;
  of(rank: number): { pid: number; tid: number };
}

export function traceOf(step: StepState): string {
  const entries = step.history;
  const ranks = tracedRanks(step, entries);
  // Perfetto takes thread 0 for the kernel's idle task, and a thread with its process's number for the main one.
  const firstTid = RUN_PID + step.run.hosts.length + 2;
  const firstFindingTid = firstTid + step.ranks.size;
  const firstAdvisoryTid = firstFindingTid + Math.max(0, ...findingSpans(entries).map(({ id }) => id));
  const tracks: Tracks = {
    has: (rank) => ranks.has(rank),
    of: (rank) => ({ pid: RUN_PID + 2 + step.ranks.hostIndex(rank), tid: firstTid + rank }),
  };
  // It also writes a track's number after its name.
  const omitted = step.ranks.size - ranks.size;
  const title = `${step.run.meta.name}${omitted > 0 ? ` (${omitted} ranks left out)` : ''}`;
  const traceEvents: TraceEvent[] = [
    nameOf('process_name', { pid: RUN_PID }, title),
    ...step.run.hosts.map(({ name, index }) => nameOf('process_name', { pid: RUN_PID + 2 + index }, name)),
    ...[...ranks].map((rank) => nameOf('thread_name', tracks.of(rank), `rank ${rank}, track`)),
    ...findingEvents(step, firstFindingTid),
    ...advisoryEvents(step, firstAdvisoryTid),
    ...step.time.flatMap(timeCounters),
    ...spellEvents(entries, tracks),
    ...entries.flatMap((entry) => entryEvents(entry, tracks)),
  ];
  return JSON.stringify({
    displayTimeUnit: 'ms',
    otherData: { run: step.run.meta.id, step: step.id, library: step.library },
    traceEvents,
  });
}

const nameOf = (kind: string, track: { pid: number; tid?: number }, name: string): TraceEvent => ({
  ph: 'M',
  name: kind,
  ...track,
  args: { name },
});

function tracedRanks(step: StepState, entries: readonly HistoryEntry[]): Set<number> {
  const runs = entries.flatMap(({ changes }) => changes.flatMap(({ ranks }) => ranks));
  const slices = runs.reduce((sum, [, count]) => sum + count, 0);
  const room = Math.min(step.ranks.size, Math.floor((step.ranks.size * MAX_SLICES) / Math.max(1, slices)));
  return new Set([...new Set([...culpritsOf(step).slice(0, room), ...Array(room).keys()])].slice(0, room));
}

function findingEvents({ history, findings }: StepState, firstTid: number): TraceEvent[] {
  const endMs = history.at(-1)?.atMs ?? 0;
  return findingSpans(history).flatMap(({ id, kind, certainty, fromMs, untilMs }) => {
    const track = { pid: RUN_PID, tid: firstTid + id };
    const { summary, layer, nextStep } = findings.find((finding) => finding.id === id) ?? {};
    const span = { ts: fromMs * 1000, dur: ((untilMs ?? endMs) - fromMs) * 1000 };
    return [
      nameOf('thread_name', track, `finding ${id}, track`),
      {
        ph: 'X',
        name: kind,
        cat: 'finding',
        ...track,
        ...span,
        args: { summary, layer, certainty, nextStep },
      },
    ];
  });
}

/** From the first time entry that has it open, until the first after those that has not. */
function advisoryEvents({ id: step, run, time, history }: StepState, firstTid: number): TraceEvent[] {
  const endMs = Math.max(history.at(-1)?.atMs ?? 0, time.at(-1)?.atMs ?? 0);
  return run.advisories.flatMap((advisory) => {
    const { id, kind, summary, culprits, hosts, nextStep } = advisory;
    const hasIt = ({ advisories }: TimeEntry): boolean => advisories.includes(id);
    const fromMs = time.find(hasIt)?.atMs;
    if (advisory.step !== step || fromMs === undefined) return [];
    const untilMs = isOpen(advisory) ? endMs : (time[time.findLastIndex(hasIt) + 1]?.atMs ?? endMs);
    const track = { pid: RUN_PID, tid: firstTid + id };
    const span = { ts: fromMs * 1000, dur: (untilMs - fromMs) * 1000 };
    const args = { summary, culprits: formatRanks(culprits), hosts, nextStep };
    return [
      nameOf('thread_name', track, `advisory ${id}, track`),
      { ph: 'X', name: kind, cat: 'advisory', ...track, ...span, args },
    ];
  });
}

/** A counter keeps its last value, so `measured` says where the figures are unknown. */
function timeCounters({ atMs, callsPerSecond, recent: { efficiency } }: TimeEntry): TraceEvent[] {
  const counter = (name: string, args: object): TraceEvent => ({
    ph: 'C',
    name,
    pid: RUN_PID,
    ts: atMs * 1000,
    args,
  });
  return [
    ...(callsPerSecond === null ? [] : [counter('pace', { 'calls per second': callsPerSecond })]),
    counter('efficiency', { measured: Number(efficiency !== null) }),
    ...(efficiency
      ? efficiencyFigures.map(({ key, name }) => counter(name, { share: efficiency[key].value }))
      : []),
  ];
}

function spellEvents(entries: readonly HistoryEntry[], tracks: Tracks): TraceEvent[] {
  const events: TraceEvent[] = [];
  const open = new Map<number, { spell: Spell; fromMs: number }>();
  const close = (rank: number, untilMs: number): void => {
    const { spell, fromMs = 0 } = open.get(rank) ?? {};
    if (!spell) return;
    const { state, call, site, peer, tag, bytes } = spell;
    const isInCall = isInsideMpi(state) && call !== null;
    const args = Object.fromEntries(
      Object.entries(isInCall ? { site, peer, tag, bytes } : {}).filter(([, value]) => value !== null),
    );
    events.push({
      ph: 'X',
      name: isInCall ? call : nameState(state),
      cat: state,
      ...tracks.of(rank),
      ts: fromMs * 1000,
      dur: (untilMs - fromMs) * 1000,
      args,
    });
  };
  for (const { atMs, changes } of entries) {
    for (const spell of changes.flatMap(spellsOf).filter(({ rank }) => tracks.has(rank))) {
      const before = open.get(spell.rank);
      const isRevised =
        before?.spell.state === spell.state &&
        (before.spell.sinceMs === spell.sinceMs || spell.state === 'running' || spell.state === 'unknown');
      // A wait is recorded a second after it began. A stop or a death is dated by the last call, which is too early.
      const beganMs = isInsideMpi(spell.state) || spell.state === 'computing' ? spell.sinceMs : atMs;
      const fromMs = isRevised ? before.fromMs : beganMs > (before?.fromMs ?? -1) ? beganMs : atMs;
      if (!isRevised) close(spell.rank, fromMs);
      open.set(spell.rank, { spell, fromMs });
    }
  }
  for (const rank of open.keys()) close(rank, entries.at(-1)?.atMs ?? 0);
  return events.toSorted((a, b) => (a.ts ?? 0) - (b.ts ?? 0));
}

function entryEvents({ atMs, callsPerSecond, events, counters }: HistoryEntry, tracks: Tracks): TraceEvent[] {
  const ts = atMs * 1000;
  return [
    ...(callsPerSecond === null
      ? []
      : [{ ph: 'C', name: 'calls', pid: RUN_PID, ts, args: { 'per second': callsPerSecond } }]),
    ...events
      .filter(({ rank }) => tracks.has(rank))
      .map(({ rank, layer, event, meaning, peer, detail, remoteAddress }) => ({
        ph: 'i',
        s: 't',
        name: `${layer} ${event}`,
        cat: 'connection',
        ...tracks.of(rank),
        ts,
        args: { meaning, peer, detail, remoteAddress },
      })),
    ...counters.flatMap(({ rank, queues }) =>
      (tracks.has(rank) ? (queues ?? []) : []).map(({ name, posted, completed, depth, errors, polls }) => ({
        ph: 'C',
        name: `rank ${rank} ${name}`,
        pid: tracks.of(rank).pid,
        ts,
        args: Object.fromEntries(
          Object.entries({ posted, completed, depth, errors, polls }).filter(([, count]) => count !== null),
        ),
      })),
    ),
  ];
}
