/** A few bytes of an event can name a million ranks, so a frame or a file is limited by those as well as by its length. */
import { formatCount } from '../formats/units.ts';
import { countAdvisoryRanks } from '../model/advisory.ts';
import { RankwatchError } from '../model/error.ts';
import type { RunEvent } from '../model/events.ts';
import { countRanks } from '../model/rank-runs.ts';
import { countSummaries } from '../model/summary-groups.ts';
import { countFindingRanks } from '../model/finding.ts';
import { countEntryRanks } from '../state/history-changes.ts';
import { bytesOfFolds } from '../state/step-outlines.ts';

/** What an event costs by itself, in ranks. The larger is for those that search a run's steps, findings or history. */
const EVENT = { plain: 128, searching: 4096 };
/** A step's columns are only reserved, which is quicker than unpacking as many ranks. */
const RESERVED_PER_RANK = 2;
/** A column of a few bytes can have thousands of rows. */
const FOLDED_BYTES_PER_RANK = 4;

function costOf(event: RunEvent, counted: WeakSet<object>): number {
  if (event.type === 'samples') return Math.max(EVENT.plain, countSummaries(event.summaries));
  if (event.type === 'outlines')
    return countRanks(event.fold.ranks) + bytesOfFolds([event.fold], counted) / FOLDED_BYTES_PER_RANK;
  if (event.type === 'step') return EVENT.searching + event.step.size / RESERVED_PER_RANK;
  if (event.type === 'finding') return EVENT.searching + countFindingRanks(event.finding);
  if (event.type === 'advisory') return EVENT.searching + countAdvisoryRanks(event.advisory);
  if (event.type === 'time') return EVENT.searching;
  return event.type === 'history' ? EVENT.searching + countEntryRanks(event.entry) : EVENT.plain;
}

export type Budget = (event: RunEvent) => void;

/** Call the result with each event before that is applied. It throws once they pass the limit. */
export function createBudget(limit: number, what: string): Budget {
  const counted = new WeakSet<object>();
  let spent = 0;
  return (event) => {
    spent += costOf(event, counted);
    if (spent > limit)
      throw new RankwatchError(
        'malformed',
        `${what} has too many events, or they name more than ${formatCount(limit)} ranks in all`,
      );
  };
}
