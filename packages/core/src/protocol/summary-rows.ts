/**
 * Summaries are nearly all that a hub reads, so each travels as a row of its values, and is checked here by hand. As
 * objects, checked by their schema, they took most of a busy hub's time. A later release may lengthen the row.
 */
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { ANY } from '../model/operation.ts';
import { rankStates, type RankSummary } from '../model/summary.ts';

export function rowOf({
  rank,
  pid,
  state,
  ops,
  completed,
  sinceMs,
  call,
  peer,
  tag,
  bytes,
  site,
  setup,
}: RankSummary): unknown[] {
  return [rank, pid, rankStates.indexOf(state), ops, completed, sinceMs, call, peer, tag, bytes, site, setup];
}

const isCount = (value: unknown): value is number =>
  typeof value === 'number' && value >= 0 && value < Infinity;
const isWithin = (value: unknown, lowest: number, below: number): value is number =>
  typeof value === 'number' && Number.isInteger(value) && value >= lowest && value < below;
const isName = (value: unknown): value is string | null =>
  value === null || (typeof value === 'string' && value.length <= limits.nameLength);

export function summaryOf(row: unknown, index: number): RankSummary {
  const values: unknown[] = Array.isArray(row) ? row : [];
  const [rank, pid, stateIndex, ops, completed, sinceMs, call, peer, tag, bytes, site, setup] = values;
  const state = typeof stateIndex === 'number' ? rankStates[stateIndex] : undefined;
  if (
    isWithin(rank, 0, limits.ranks) &&
    isWithin(pid, 0, 2 ** 32) &&
    state !== undefined &&
    isCount(ops) &&
    isCount(completed) &&
    isCount(sinceMs) &&
    isName(call) &&
    (peer === null || isWithin(peer, ANY, limits.ranks)) &&
    (tag === null || isWithin(tag, ANY, 2 ** 31)) &&
    (bytes === null || isCount(bytes)) &&
    isName(site) &&
    isWithin(setup, 0, 2 ** 32)
  )
    return { rank, pid, state, ops, completed, sinceMs, call, peer, tag, bytes, site, setup };
  throw new RankwatchError(
    'malformed',
    `the agent's message is malformed at samples.summaries.${index}: it is no rank's summary`,
  );
}
