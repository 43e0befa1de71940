/** The reducer's part for what hosts report of their ranks. */
import type { RankDetail } from '../model/detail.ts';
import { RankwatchError } from '../model/error.ts';
import type { EventOf } from '../model/events.ts';
import type { Socket } from '../model/fabric.ts';
import { isOpen } from '../model/finding.ts';
import { fromHostTime } from '../model/host-time.ts';
import { limits } from '../model/limits.ts';
import type { RankRuns } from '../model/rank-runs.ts';
import { isGroup } from '../model/summary-groups.ts';
import { numbered, type HostState, type ObservedDetail, type StepState } from './run-state.ts';
import { firstRoundOf, stableOpsOf } from './latest-tables.ts';

export function putSamples(step: StepState, host: HostState, samples: EventOf<'samples'>): void {
  const { run } = step;
  for (const summary of samples.summaries) {
    if (isGroup(summary)) {
      requireRanksOf(step, host, summary.ranks);
      step.ranks.setGroup(summary, host.index, run.seq);
    } else {
      requireRankOf(step, host, summary.rank);
      step.ranks.set(summary, host.index, run.seq);
    }
  }
  for (const stack of samples.stacks) {
    requireRankOf(step, host, stack.rank);
    step.earlierStacks.replace(step.stacks.get(stack.rank), stack);
    step.stacks.set(stack.rank, numbered(run, stack));
  }
  const hasFinding = step.findings.some(isOpen);
  for (const detail of samples.details) {
    requireRankOf(step, host, detail.rank);
    const earlier = step.details.get(detail.rank);
    const round = roundOf(step, detail.rank, detail.ops);
    step.outlines.delete(detail.rank);
    const closed = hasFinding && earlier?.detail.ops === detail.ops ? closedSince(earlier, detail) : [];
    step.details.set(detail.rank, {
      detail: numbered(run, detail),
      round,
      clockMs: fromHostTime(host.clockMs),
      ...(closed.length > 0 && { closedAfterFinding: closed }),
    });
  }
}

export function putOutlines(step: StepState, host: HostState, { fold }: EventOf<'outlines'>): void {
  const { details, run } = step;
  requireRanksOf(step, host, fold.ranks);
  step.outlines.put(fold, host.name, run.seq, (rank, ops) => {
    const round = roundOf(step, rank, ops);
    // Older whole tables still show what an outline leaves out. Those of this very wait would pass for the present.
    if (details.size > 0 && (details.get(rank)?.detail.ops ?? -1) >= ops) details.delete(rank);
    return round;
  });
}

/** Tables of a wait that is known already keep the round in which it was first seen. */
function roundOf(step: StepState, rank: number, ops: number): number {
  return stableOpsOf(step, rank) === ops ? firstRoundOf(step, rank) : step.run.round;
}

function requireRanksOf(step: StepState, host: HostState, ranks: RankRuns): void {
  for (const [first, count, stride] of ranks)
    for (let index = 0; index < count; index++) requireRankOf(step, host, first + index * stride);
}

function requireRankOf({ ranks }: StepState, host: HostState, rank: number): void {
  if (rank >= ranks.size)
    throw new RankwatchError('malformed', `rank ${rank} is outside a world of ${ranks.size}`);
  const owner = ranks.hostIndex(rank);
  if (owner !== -1 && owner !== host.index)
    throw new RankwatchError('forbidden', `rank ${rank} does not run on ${host.name}`);
}

function closedSince({ detail, closedAfterFinding = [] }: ObservedDetail, now: RankDetail): Socket[] {
  const established = ({ sockets }: RankDetail) =>
    (sockets ?? []).filter(({ state }) => state === 'established');
  const endsOf = ({ localAddress, remoteAddress }: Socket): string => `${localAddress} ${remoteAddress}`;
  const open = new Set(established(now).map(endsOf));
  return [...closedAfterFinding, ...established(detail)]
    .filter((socket) => !open.has(endsOf(socket)))
    .slice(0, limits.socketsPerRank);
}
