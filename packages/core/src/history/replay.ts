/** Rebuilds a run as it was at a step of its history, so that every view of the present also shows the past. */
import type { BenchState } from '../bench/state.ts';
import type { Output } from '../jobs/job.ts';
import type { HistoryStep } from '../model/history.ts';
import { unpackRanks } from '../model/rank-runs.ts';
import { RankColumns } from '../state/rank-columns.ts';
import { createRunState, type HostState, type RunState } from '../state/run-state.ts';
import { spellsOf } from './changes.ts';

/** A page asks for the same moment once for each of its views, four times a second. */
const lastMade = new WeakMap<RunState, { step: HistoryStep; past: RunState }>();

/** At the last step that is not later than `atMs`. Only the notes are today's. */
export function runAt(run: RunState, atMs: number): RunState {
  const index = Math.max(
    0,
    run.history.findLastIndex((step) => step.atMs <= atMs),
  );
  const step = run.history[index];
  if (!step || (run.end && index === run.history.length - 1)) return run;
  const known = lastMade.get(run);
  const past = known?.step === step ? known.past : rebuild(run, run.history.slice(0, index + 1), step);
  lastMade.set(run, { step, past });
  return Object.assign(past, { notes: run.notes });
}

function rebuild(run: RunState, steps: HistoryStep[], last: HistoryStep): RunState {
  const findings = new Map(steps.flatMap((step) => step.findings).map((finding) => [finding.id, finding]));
  const past: RunState = {
    ...createRunState(run.meta, run.owner),
    pastMs: last.atMs,
    world: last.world,
    library: run.library,
    ranks: new RankColumns(last.size),
    findings: [...findings.values()].toSorted((a, b) => a.id - b.id),
    warnings: run.warnings.slice(0, last.warningCount),
    endedBy: last.endedBy,
    bench: run.bench && benchAt(run.bench, last.resultCount),
    job: run.job,
    queue: run.queue,
    output: outputAt(run.output, last.outputEnd),
  };
  const ofWorld = steps.filter(({ world, size }) => world === last.world && size === last.size);
  putRanks(past, run, ofWorld);
  putTables(past, run, ofWorld);
  return past;
}

/** The history keeps no operation counters. The start of a spell tells it from every other as well. */
const opsOf = (sinceMs: number | null): number => (sinceMs === null ? 0 : sinceMs + 1);

function putRanks(past: RunState, run: RunState, steps: HistoryStep[]): void {
  const clockMs = past.pastMs ?? 0;
  const hosts = new Map<number, HostState>();
  for (const [name, ranks] of new Map(
    steps.flatMap(({ placed }) => placed).map((each) => [each.host, each.ranks]),
  )) {
    const machine = run.hostsByName.get(name)?.machine ?? null;
    const host = { name, index: past.hosts.length, clockMs, answered: 0, silent: true, seq: 0, machine };
    past.hosts.push(host);
    past.hostsByName.set(name, host);
    for (const rank of unpackRanks(ranks)) hosts.set(rank, host);
  }

  const isSet = new Uint8Array(past.ranks.size);
  let unset = past.ranks.size;
  for (const change of steps.flatMap(({ changes }) => changes).toReversed()) {
    for (const spell of unset > 0 ? spellsOf(change) : []) {
      const { rank, state, sinceMs } = spell;
      if (isSet[rank]) continue;
      isSet[rank] = 1;
      unset--;
      const host = hosts.get(rank);
      const { pid = 0, setup = 0 } = host && run.world === past.world ? run.ranks.get(rank) : {};
      const shown = state === 'running' ? ({ state: 'computing', sinceMs: clockMs } as const) : { state };
      past.ranks.set(
        { ...spell, ...shown, pid, setup, ops: opsOf(sinceMs), completed: 0 },
        host?.index ?? -1,
      );
      if (host && state !== 'unknown') host.silent = false;
    }
  }
  // A silent host's ranks are unknown through their host. They were watched all the same.
  for (const [rank, host] of hosts)
    if (host.silent) past.ranks.set({ ...past.ranks.get(rank), state: 'computing' }, host.index);
}

function putTables(past: RunState, run: RunState, steps: HistoryStep[]): void {
  for (const { tables, counters } of steps) {
    for (const { rank, sinceMs, detail } of tables)
      past.details.set(rank, { detail: { ...detail, ops: opsOf(sinceMs) }, round: 0, clockMs: 0 });
    for (const { rank, clockMs, queues, callbacks } of counters) {
      const detail = past.details.get(rank)?.detail;
      if (detail) past.details.set(rank, { detail: { ...detail, queues, callbacks }, round: 0, clockMs });
    }
  }
  const later = run.history.slice(run.history.findIndex(({ atMs }) => atMs === past.pastMs) + 1);
  const retaken = new Set(later.flatMap(({ stacks }) => stacks).map(({ rank }) => rank));
  for (const { rank, sinceMs } of run.world === past.world ? steps.flatMap(({ stacks }) => stacks) : []) {
    const stack = run.stacks.get(rank);
    if (stack && !retaken.has(rank)) past.stacks.set(rank, { ...stack, ops: opsOf(sinceMs) });
  }
}

/** Sizes are measured in rising order. The order of pairs is not kept, so they show only once all that came are in. */
function benchAt(bench: BenchState, resultCount: number): BenchState {
  return {
    ...bench,
    rows: new Map([...bench.rows].toSorted(([a], [b]) => a - b).slice(0, resultCount)),
    pairs: resultCount >= bench.pairs.size ? bench.pairs : new Map(),
    failures: [],
    endedHosts: new Map(),
  };
}

function outputAt(output: Output | null, end: number | null): Output | null {
  if (!output) return null;
  const sinceThen = output.end - (end ?? 0);
  return { end: end ?? 0, text: output.text.slice(0, Math.max(0, output.text.length - sinceThen)) };
}
