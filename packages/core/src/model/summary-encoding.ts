/**
 * Summaries are nearly all that a hub reads, so they are checked here by hand: their schema took most of a busy hub's time. A
 * single rank's travels as a row of its values, and a group as it is. A later release may add values, fields and states.
 */
import * as z from 'zod';
import { limits } from './limits.ts';
import { ANY } from './operation.ts';
import { countRanks, type RankRuns } from './rank-runs.ts';
import {
  isGroup,
  LARGEST_IN_COLUMN,
  type Column,
  type Summaries,
  type SummaryGroup,
} from './summary-groups.ts';
import { rankStates, type RankSummary } from './summary.ts';

export function encodeSummaries(summaries: Summaries): unknown[] {
  return summaries.map((item) => (isGroup(item) ? item : rowOf(item)));
}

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

export const isCount = (value: unknown): value is number =>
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

const isRun = (run: unknown): boolean =>
  Array.isArray(run) &&
  run.length === 3 &&
  isWithin(run[0], 0, limits.ranks) &&
  isWithin(run[1], 1, limits.ranks + 1) &&
  isWithin(run[2], 1, limits.ranks + 1);

const isRuns = (runs: unknown): runs is RankRuns => Array.isArray(runs) && runs.every(isRun);

/** It costs by the column's length: what follows its last difference lies between the values at both ends. */
function isColumn(column: unknown, count: number, lowest: number, below: number): column is Column {
  if (!Array.isArray(column)) return isWithin(column, lowest, below);
  const differences: unknown[] = column;
  let [value, last] = [0, 0];
  for (const difference of differences) {
    if (typeof difference !== 'number' || !Number.isInteger(difference)) return false;
    if (!isWithin((value += last = difference), lowest, below)) return false;
  }
  const left = count - differences.length;
  return differences.length >= 2 && left >= 0 && isWithin(value + left * last, lowest, below);
}

function groupOf(value: unknown): SummaryGroup | undefined {
  const fields: Partial<Record<keyof SummaryGroup, unknown>> =
    typeof value === 'object' && value ? value : {};
  const { ranks, state, call, site, pid, setup, ops, completed, sinceMs, peer, tag, bytes } = fields;
  if (!isRuns(ranks) || typeof state !== 'string') return undefined;
  const count = countRanks(ranks);
  const isCounts = (column: unknown): column is Column => isColumn(column, count, 0, LARGEST_IN_COLUMN + 1);
  if (
    isWithin(count, 1, limits.ranksPerGroup + 1) &&
    isName(call) &&
    isName(site) &&
    isColumn(pid, count, 0, 2 ** 32) &&
    isColumn(setup, count, 0, 2 ** 32) &&
    isCounts(ops) &&
    isCounts(completed) &&
    isCounts(sinceMs) &&
    (peer === null || isColumn(peer, count, ANY, limits.ranks)) &&
    (tag === null || isColumn(tag, count, ANY, 2 ** 31)) &&
    (bytes === null || isCounts(bytes))
  ) {
    const known = rankStates.find((each) => each === state) ?? 'unknown';
    return { ranks, state: known, call, site, pid, setup, ops, completed, sinceMs, peer, tag, bytes };
  }
  return undefined;
}

/** Gives the index of the first item that is neither a row nor a group, if there is one. */
export function decodeSummaries(items: readonly unknown[]): Summaries | number {
  const summaries: Summaries = [];
  for (const item of items) {
    const decoded = Array.isArray(item) ? summaryOf(item) : groupOf(item);
    if (!decoded) return summaries.length;
    summaries.push(decoded);
  }
  return summaries;
}

export const summariesSchema = z.custom<unknown[]>(Array.isArray).transform((items, context) => {
  const summaries = decodeSummaries(items);
  if (typeof summaries !== 'number') return summaries;
  const message = `it is no summary of a rank, or of a group of at most ${limits.ranksPerGroup}`;
  context.addIssue({ code: 'custom', message, path: [summaries] });
  return z.NEVER;
});
