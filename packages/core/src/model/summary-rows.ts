/**
 * Summaries are nearly all that a hub reads, so each travels as a row of its values, and is checked here by hand. As
 * objects, checked by their schema, they took most of a busy hub's time. A later release may lengthen the row, or add states.
 */
import * as z from 'zod';
import { limits } from './limits.ts';
import { ANY } from './operation.ts';
import { rankStates, type RankSummary } from './summary.ts';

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

export function summaryOf(row: unknown): RankSummary | undefined {
  const values: unknown[] = Array.isArray(row) ? row : [];
  const [rank, pid, stateIndex, ops, completed, sinceMs, call, peer, tag, bytes, site, setup] = values;
  const state = isWithin(stateIndex, 0, 256) ? (rankStates[stateIndex] ?? 'unknown') : undefined;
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
  return undefined;
}

export const summaryRowsSchema = z.custom<unknown[]>(Array.isArray).transform((rows, context) => {
  const summaries = rows.map(summaryOf);
  if (summaries.every((summary) => summary !== undefined)) return summaries;
  context.addIssue({
    code: 'custom',
    message: "it is no rank's summary",
    path: [summaries.indexOf(undefined)],
  });
  return z.NEVER;
});
