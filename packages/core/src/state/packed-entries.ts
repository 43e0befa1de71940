/**
 * A time entry that is no longer its step's latest is rarely read, and a site has 200,000 of them. So its summary is packed
 * into a quarter of the memory, and is unpacked each time that `recent` is read.
 */
import { pack, unpack, type PackTable } from '../collections/packed-json.ts';
import type { PlaceTimeRow, TimeEntry, TimeSummary } from '../model/time.ts';

interface PackedSummary {
  usefulByRank: string;
  places: string;
  rest: string;
  table: PackTable;
}

const PACKED = Symbol('packed');
const BYTES_PER_ENTRY = 320;

export type HeldEntry = TimeEntry & { seq: number; [PACKED]?: PackedSummary };

/* oxlint-disable typescript/no-unsafe-type-assertion -- They were packed from values of those types. */
const recent = {
  enumerable: true,
  get(this: Required<HeldEntry>): TimeSummary {
    const { usefulByRank, rest, table } = this[PACKED];
    return { ...(unpack(rest, table) as TimeSummary), usefulByRank, places: placesOf(this) };
  },
};

/** The same as `recent.places`, in less time. */
export function placesOf(entry: TimeEntry & Pick<HeldEntry, typeof PACKED>): PlaceTimeRow[] {
  const packed = entry[PACKED];
  return packed ? (unpack(packed.places, packed.table) as PlaceTimeRow[]) : entry.recent.places;
}

/** It shares its names with the `neighbour`, where they are the same. */
export function packEntry(
  entry: HeldEntry,
  neighbour?: HeldEntry,
  pace: Pick<TimeEntry, 'callsPerSecond' | 'paceMs'> = entry,
): HeldEntry {
  const { atMs, advisories, seq } = entry;
  const held = { atMs, callsPerSecond: pace.callsPerSecond, paceMs: pace.paceMs, advisories, seq };
  Object.defineProperty(held, PACKED, { value: entry[PACKED] ?? packSummary(entry.recent, neighbour) });
  return Object.defineProperty(held, 'recent', recent) as HeldEntry;
}
/* oxlint-enable typescript/no-unsafe-type-assertion */

function packSummary(summary: TimeSummary, neighbour?: HeldEntry): PackedSummary {
  const { usefulByRank } = summary;
  // The blanks keep the order of its fields.
  const { texts, table } = pack(
    [summary.places, { ...summary, usefulByRank: '', places: [] }],
    neighbour?.[PACKED]?.table,
  );
  return { usefulByRank, places: texts[0] ?? '', rest: texts[1] ?? '', table };
}

/** What the entries hold: the bytes of those that are packed, and objects that are yet to be measured. */
export function heldByEntries(entries: readonly HeldEntry[]): { bytes: number; parts: Set<object> } {
  const held = { bytes: 0, parts: new Set<object>() };
  for (const entry of entries) {
    const packed = entry[PACKED];
    held.parts.add(packed?.table ?? entry);
    if (!packed) continue;
    const texts = packed.usefulByRank.length + packed.places.length + packed.rest.length;
    held.bytes += BYTES_PER_ENTRY + texts + 8 * entry.advisories.length;
  }
  return held;
}
