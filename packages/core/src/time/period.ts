/** What one host measured over a stretch of time. Periods add up, so old ones are joined and a window is their sum. */
import type { Column } from '../model/folded-reading.ts';
import { limits } from '../model/limits.ts';
import type { PortTime, SocketTime } from '../model/link-time.ts';
import { sumColumn } from './columns.ts';
import { joinPorts, joinSockets } from './link-sums.ts';
import { joinPlaces, topPlaces, type PackedPlaces } from './places.ts';

export interface Period {
  readonly spanMs: number;
  /** In the order of `timeColumns`. Those that are missing are 0. */
  readonly counts: readonly Column[];
  readonly places: PackedPlaces;
  readonly sockets: SocketTime | undefined;
  readonly ports: PortTime[] | undefined;
}

export const NO_PERIOD: Period = { spanMs: 0, counts: [], places: [], sockets: undefined, ports: undefined };

const BYTES = { value: 8, column: 48, period: 400, sockets: 240, link: 160, port: 160 };

export function joinPeriods(earlier: Period, later: Period): Period {
  const both = [earlier, later];
  return {
    spanMs: earlier.spanMs + later.spanMs,
    counts: later.counts.map((_, index) => sumColumn(both, index)),
    places: topPlaces(joinPlaces([earlier.places, later.places]), limits.time.heldPlaces, 'time'),
    sockets: joinSockets(earlier.sockets, later.sockets),
    ports: joinPorts(earlier.ports, later.ports),
  };
}

export function bytesOfColumns(columns: readonly Column<unknown>[]): number {
  let bytes = 0;
  for (const column of columns)
    if (Array.isArray(column)) bytes += BYTES.column + BYTES.value * column.length;
  return bytes;
}

export function bytesOfPeriod({ counts, places, sockets, ports }: Period): number {
  const links = sockets ? BYTES.sockets + BYTES.link * sockets.links.length : 0;
  const lists = BYTES.value * places.length + links + BYTES.port * (ports?.length ?? 0);
  return BYTES.period + bytesOfColumns(counts) + lists;
}
