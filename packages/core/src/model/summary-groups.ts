/** The summaries of ranks that are in one state, call and site, folded into one group with a column for each other field. */
import { remember } from '../collections/memo.ts';
import { countRanks, packRanks, type RankRuns } from './rank-runs.ts';
import type { RankSummary } from './summary.ts';

/**
 * A whole number for each rank of a group. It is one number for all, or the first rank's and then each one's difference from
 * the one before, where the last difference repeats. So consecutive pids are `[4100, 1]`, and so is a peer that is the next rank.
 */
export type Column = number | number[];

export interface SummaryGroup extends Pick<RankSummary, 'state' | 'call' | 'site'> {
  ranks: RankRuns;
  pid: Column;
  setup: Column;
  ops: Column;
  completed: Column;
  sinceMs: Column;
  peer: Column | null;
  tag: Column | null;
  bytes: Column | null;
}

/** What a `samples` event lists: ranks one by one, or in groups. */
export type Summaries = (RankSummary | SummaryGroup)[];

/** Fewer ranks are shorter one by one. */
const SMALLEST_GROUP = 3;
/** Sums and differences of values up to this are exact. */
export const LARGEST_IN_COLUMN = 2 ** 51;

export const isGroup = (item: Summaries[number]): item is SummaryGroup => 'ranks' in item;

export function countSummaries(summaries: Summaries): number {
  return summaries.reduce((sum, item) => sum + (isGroup(item) ? countRanks(item.ranks) : 1), 0);
}

/**
 * Loses nothing, except that ranks which are `running` share their completed calls evenly: only the sum of those is used.
 * It is smallest where the ranks ascend.
 */
export function foldSummaries(summaries: readonly RankSummary[]): Summaries {
  const folded: Summaries = [];
  const groups = new Map<string, RankSummary[]>();
  let last: RankSummary[] = [];
  for (const summary of summaries) {
    if (!fitsColumns(summary)) {
      folded.push(summary);
      continue;
    }
    if (!last[0] || !isAlike(last[0], summary)) last = remember(groups, keyOf(summary), () => []);
    last.push(summary);
  }
  for (const alike of groups.values()) {
    const [first] = alike;
    if (first && alike.length >= SMALLEST_GROUP) folded.push(groupOf(first, alike));
    else folded.push(...alike);
  }
  return folded;
}

/** Puts each rank's value, plus `shift`, at that rank's index. */
export function writeColumn(
  target: Float64Array | Uint32Array,
  ranks: RankRuns,
  column: Column,
  shift = 0,
): void {
  const isConstant = typeof column === 'number';
  let value = shift + (isConstant ? column : (column[0] ?? 0));
  let difference = 0;
  let next = 1;
  for (const run of ranks) {
    const first = run[0];
    const stride = run[2];
    const end = first + run[1] * stride;
    for (let rank = first; rank < end; rank += stride) {
      target[rank] = value;
      if (isConstant) continue;
      if (next < column.length) difference = column[next++] ?? 0;
      value += difference;
    }
  }
}

const fits = (value: number | null): boolean =>
  value === null || (Number.isInteger(value) && value <= LARGEST_IN_COLUMN);

const fitsColumns = ({ ops, completed, sinceMs, bytes }: RankSummary): boolean =>
  fits(ops) && fits(completed) && fits(sinceMs) && fits(bytes);

const nullsOf = ({ peer, tag, bytes }: RankSummary): number =>
  Number(peer === null) + 2 * Number(tag === null) + 4 * Number(bytes === null);

const isAlike = (a: RankSummary, b: RankSummary): boolean =>
  a.state === b.state && a.call === b.call && a.site === b.site && nullsOf(a) === nullsOf(b);

const keyOf = (summary: RankSummary): string =>
  `${summary.state} ${nullsOf(summary)} ${summary.call?.length} ${summary.site?.length} ${summary.call}${summary.site}`;

function groupOf({ state, call, site, peer, tag, bytes }: RankSummary, alike: RankSummary[]): SummaryGroup {
  const completed = alike.map((each) => each.completed);
  return {
    ranks: packRanks(alike.map(({ rank }) => rank)),
    state,
    call,
    site,
    pid: columnOf(alike.map((each) => each.pid)),
    setup: columnOf(alike.map((each) => each.setup)),
    ops: columnOf(alike.map((each) => each.ops)),
    completed: columnOf(state === 'running' ? evenShares(completed) : completed),
    sinceMs: columnOf(alike.map((each) => each.sinceMs)),
    peer: peer === null ? null : columnOf(alike.map((each) => each.peer ?? 0)),
    tag: tag === null ? null : columnOf(alike.map((each) => each.tag ?? 0)),
    bytes: bytes === null ? null : columnOf(alike.map((each) => each.bytes ?? 0)),
  };
}

/** The first has the remainder. Values whose sum would not be exact stay as they are. */
function evenShares(values: number[]): number[] {
  const sum = values.reduce((total, value) => total + value, 0);
  if (sum > LARGEST_IN_COLUMN) return values;
  const remainder = sum % values.length;
  return values.map((_, index) => (sum - remainder) / values.length + (index === 0 ? remainder : 0));
}

function columnOf(values: number[]): Column {
  const differenceAt = (index: number): number =>
    (values[index] ?? 0) - (index > 0 ? (values[index - 1] ?? 0) : 0);
  let length = values.length;
  while (length > 2 && differenceAt(length - 1) === differenceAt(length - 2)) length--;
  if (length === 2 && differenceAt(1) === 0) return differenceAt(0);
  return values.slice(0, length).map((_, index) => differenceAt(index));
}
