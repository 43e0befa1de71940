/** Keeps a history within its limits by folding entries into the next. Every entry that stays is still exact. */
import { isFailure } from '../model/fabric.ts';
import type { HistoryEntry, SeenEvent } from '../model/history.ts';
import { countFindingRanks } from '../model/finding.ts';
import { limits } from '../model/limits.ts';
import { countEntryRanks, joinChanges } from './history-changes.ts';

const EVENTS_PER_ENTRY = 32;
/** Entries this recent are all equally worth keeping. Older ones are spaced in proportion to their age. */
const RECENT_MS = 60_000;

/** Showing a history unpacks every rank that it names, however short the ranges are. */
const RANKS_PER_CHARACTER = 4;

const lengths = new WeakMap<HistoryEntry, number>();
/** Of whole histories, so that an entry costs no look at the others while there is room. */
const totalLengths = new WeakMap<readonly HistoryEntry[], number>();

export function withEntry<Entry extends HistoryEntry>(history: readonly Entry[], entry: Entry): Entry[] {
  const entries = [...history, entry];
  let total =
    (totalLengths.get(history) ?? history.reduce((sum, each) => sum + lengthOf(each), 0)) + lengthOf(entry);
  while (entries.length > (total > limits.historyLength ? 2 : limits.historyEntries)) {
    const index = leastMissed(entries, total > limits.historyLength);
    const [earlier, later] = [entries[index], entries[index + 1]];
    if (!earlier || !later) break;
    const folded = fold(earlier, later);
    entries.splice(index, 2, folded);
    total += lengthOf(folded) - lengthOf(earlier) - lengthOf(later);
  }
  totalLengths.set(entries, total);
  return entries;
}

export function firstEvents(events: readonly SeenEvent[]): SeenEvent[] {
  return events.toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a))).slice(0, EVENTS_PER_ENTRY);
}

function lengthOf(entry: HistoryEntry): number {
  const length =
    lengths.get(entry) ??
    Math.max(JSON.stringify(entry).length, countEntryRanks(entry) / RANKS_PER_CHARACTER);
  lengths.set(entry, length);
  return length;
}

/** Never the first or the last, so that the history spans the run. */
function leastMissed(entries: readonly HistoryEntry[], isTooLong: boolean): number {
  const nowMs = entries.at(-1)?.atMs ?? 0;
  let [least, leastLoss] = [0, Infinity];
  for (let index = 1; index < entries.length - 1; index++) {
    const entry = entries[index];
    if (!entry) continue;
    const gapMs = (entries[index + 1]?.atMs ?? 0) - (entries[index - 1]?.atMs ?? 0);
    const isLandmark = entry.findings.length > 0 || entry.events.some(isFailure);
    const worth = isLandmark ? 64 : entry.changes.length > 0 ? 4 : 1;
    const loss = (worth * gapMs) / (nowMs - entry.atMs + RECENT_MS) / (isTooLong ? lengthOf(entry) : 1);
    if (loss < leastLoss) [least, leastLoss] = [index, loss];
  }
  return least;
}

function fold<Entry extends HistoryEntry>(earlier: Entry, later: Entry): Entry {
  const byRank = ({ rank }: { rank: number }): number => rank;
  const findings = latest(earlier.findings, later.findings, ({ id }) => id).slice(-limits.findingsPerRun);
  let room = limits.ranksInFindings;
  return {
    ...later,
    events: firstEvents([...earlier.events, ...later.events]),
    eventCount: earlier.eventCount + later.eventCount,
    findings: findings.slice(findings.findLastIndex((each) => (room -= countFindingRanks(each)) < 0) + 1),
    placed: latest(earlier.placed, later.placed, ({ host }) => host),
    changes: joinChanges(earlier.changes, later.changes),
    tables: latest(earlier.tables, later.tables, byRank),
    counters: latest(earlier.counters, later.counters, byRank),
    stacks: latest(earlier.stacks, later.stacks, byRank),
  };
}

function latest<Item>(earlier: Item[], later: Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...new Map([...earlier, ...later].map((item) => [keyOf(item), item])).values()];
}
