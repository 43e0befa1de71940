import { newsOf } from '../bench/state.ts';
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import type { Stack } from '../model/outside.ts';
import type { RunEvent } from '../model/run.ts';
import type { RankSummary } from '../model/summary.ts';
import type { RunState } from './run-state.ts';

/** Table rows that one keyframe holds at most, which keeps a recording well inside its size limit. */
const ROW_BUDGET = 500_000;

/** The events that rebuild a run and its history, the most important first. */
export function keyframe(run: RunState): RunEvent[] {
  const events: RunEvent[] = [];
  if (run.world > 0) {
    const key = run.worldKey === undefined ? {} : { key: run.worldKey };
    events.push({ type: 'world', index: run.world, size: run.ranks.size, library: run.library, ...key });
  }
  for (const finding of run.findings) events.push({ type: 'finding', finding });
  for (const warning of run.warnings) events.push({ type: 'warning', warning });
  for (const note of run.notes) events.push({ type: 'note', note });
  if (run.endedBy) events.push({ type: 'ending', by: run.endedBy });
  if (run.end) events.push({ type: 'ended', end: run.end });
  events.push(...benchEvents(run));
  if (run.isLaunched) events.push({ type: 'launched' });
  if (run.job) events.push({ type: 'job', ...run.job });
  if (run.queue) events.push({ type: 'queue', ...run.queue });
  if (run.output) events.push({ type: 'output', ...run.output });

  const perHost = run.hosts.map((host) => ({
    host,
    summaries: [] as RankSummary[],
    details: [] as RankDetail[],
    stacks: [] as Stack[],
  }));
  for (let rank = 0; rank < run.ranks.size; rank++) {
    perHost[run.ranks.hostIndex(rank)]?.summaries.push(run.ranks.get(rank));
  }
  for (const detail of detailsWorthKeeping(run)) {
    perHost[run.ranks.hostIndex(detail.rank)]?.details.push(detail);
  }
  for (const rank of culpritsFirst(run, run.stacks).slice(0, limits.storedDetails)) {
    const stack = run.stacks.get(rank);
    if (stack) perHost[run.ranks.hostIndex(rank)]?.stacks.push(stack);
  }
  for (const { host, ...ranks } of perHost) {
    const { name, clockMs, seq, machine } = host;
    events.push({ type: 'samples', host: name, world: run.world, clockMs, answered: 0, machine, ...ranks });
    events.push({ type: 'cursor', host: name, seq });
  }

  for (const step of run.history) events.push({ type: 'step', step });
  return events;
}

function benchEvents({ bench }: RunState): RunEvent[] {
  if (!bench) return [];
  return [
    { type: 'bench', spec: bench.spec, hosts: bench.shares.map(({ host }) => host) },
    { type: 'bench-news', ...newsOf(bench) },
    ...[...bench.endedHosts].map(([host, endedAt]): RunEvent => ({ type: 'share-ended', host, endedAt })),
  ];
}

function culpritsFirst(run: RunState, held: Map<number, unknown>): number[] {
  const culprits = run.findings.flatMap((finding) => finding.culprits).filter((rank) => held.has(rank));
  return [...new Set([...culprits, ...held.keys()])];
}

function detailsWorthKeeping(run: RunState): RankDetail[] {
  const kept: RankDetail[] = [];
  let rows = 0;
  for (const rank of culpritsFirst(run, run.details)) {
    const detail = run.details.get(rank)?.detail;
    if (!detail) continue;
    rows += countRows(detail);
    if (kept.length === limits.storedDetails || rows > ROW_BUDGET) break;
    kept.push(detail);
  }
  return kept;
}

function countRows(detail: RankDetail): number {
  const tables = [...Object.values(detail), ...detail.threads.map(({ recent }) => recent)];
  return tables.reduce<number>((sum, table) => sum + (Array.isArray(table) ? table.length : 0), 0);
}
