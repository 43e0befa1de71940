/** Keeps a step's time entries within their limit, however long it runs. */
import { limits } from '../model/limits.ts';
import type { TimeEntry } from '../model/time.ts';
import { packEntry, type HeldEntry } from './packed-entries.ts';

/** Entries this recent are all equally worth keeping. */
const RECENT_MS = 10_000;

/** An entry that goes leaves its pace to the next. */
export function withTimeEntry(known: readonly HeldEntry[], entry: HeldEntry): HeldEntry[] {
  const last = known.at(-1);
  const entries = last ? [...known.slice(0, -1), packEntry(last, known.at(-2)), entry] : [entry];
  if (entries.length <= limits.time.entries) return entries;
  const losses = entries.map(({ atMs, advisories }, index) => {
    const [before, after] = [entries[index - 1], entries[index + 1]];
    if (!before || !after) return Infinity;
    const isSame =
      before.advisories.length === advisories.length &&
      advisories.every((id, at) => id === before.advisories[at]);
    const worth = isSame ? 1 : 8;
    // In proportion to age itself, a day's first hours would shrink to one point of the chart.
    return (worth * (after.atMs - before.atMs)) / (entry.atMs - atMs + RECENT_MS) ** (2 / 3);
  });
  const index = losses.indexOf(Math.min(...losses));
  const both = entries.slice(index, index + 2);
  const [, later = entry] = both;
  entries.splice(
    index,
    2,
    later === entry ? { ...entry, ...paceOver(both) } : packEntry(later, undefined, paceOver(both)),
  );
  return entries;
}

function paceOver(entries: TimeEntry[]): Pick<TimeEntry, 'callsPerSecond' | 'paceMs'> {
  const paced = entries.filter(({ callsPerSecond }) => callsPerSecond !== null);
  const paceMs = paced.reduce((sum, each) => sum + each.paceMs, 0);
  const weighted = paced.reduce((sum, each) => sum + (each.callsPerSecond ?? 0) * each.paceMs, 0);
  return { paceMs, callsPerSecond: paceMs > 0 ? weighted / paceMs : null };
}
