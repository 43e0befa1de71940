/** Where each rank lies in the map, in CSS pixels: a block for each host. However large the run, the cells are bounded. */
import { countRanks, type RankRuns, type RunPageView } from '@rankwatch/core';

/** From one cell to the next. Below the last, a cell has no room for a pattern, and colour would stand alone. */
const PITCHES = [44, 36, 30, 24, 20, 16, 13, 10, 8, 6];
const MAX_HEIGHT = 360;
const MOST_NEARBY = 1024;
export const LABEL_HEIGHT = 18;
const MIN_LABEL_WIDTH = 52;
/** Room for the ring around a culprit on the edge. */
export const MARGIN = 8;

export interface Host {
  name: string;
  ranks: Int32Array;
}

export interface Block {
  /** One, unless there is no room for a cell for each. */
  hosts: Host[];
  x: number;
  y: number;
}

export interface Place {
  ranks: Int32Array;
  block: Block;
  x: number;
  y: number;
}

export interface MapLayout {
  places: Place[];
  ranksPerCell: number;
  hostsPerBlock: number;
  /** A cell's, without the gap to the next. */
  side: number;
  hasLabels: boolean;
  blockWidth: number;
  height: number;
}

/** In the order of their first ranks. Ranks that no host has reported come last, and are not left out. */
export function hostsOf({
  hosts,
  placement,
  worldSize,
}: Pick<RunPageView, 'hosts' | 'placement' | 'worldSize'>): Host[] {
  // All hosts' ranks are parts of one array, which a million fit without a pause for the collector.
  const all = new Int32Array(Math.max(worldSize, countRanks(placement.flat())));
  const isPlaced = new Uint8Array(worldSize);
  let end = 0;
  function take(runs: RankRuns): Int32Array {
    const start = end;
    for (const [first, count, stride] of runs)
      for (let at = 0; at < count; at++) isPlaced[(all[end++] = first + at * stride)] = 1;
    return all.subarray(start, end);
  }
  const known = hosts.map(({ name }, index) => ({ name, ranks: take(placement[index] ?? []) }));
  const placedCount = end;
  for (let rank = isPlaced.indexOf(0); rank !== -1; rank = isPlaced.indexOf(0, rank + 1)) all[end++] = rank;
  const inOrder = known.toSorted((a, b) => (a.ranks[0] ?? 0) - (b.ranks[0] ?? 0));
  const largest = known.reduce((most, { ranks }) => Math.max(most, ranks.length), 0) || worldSize;
  const unseen = chunks(all.subarray(placedCount, end), largest).map((ranks) => ({ name: 'no host', ranks }));
  return [...inOrder, ...unseen].filter(({ ranks }) => ranks.length > 0);
}

function chunks(ranks: Int32Array, size: number): Int32Array[] {
  return Array.from({ length: Math.ceil(ranks.length / size) }, (_, index) =>
    ranks.subarray(index * size, (index + 1) * size),
  );
}

function ranksOf(hosts: Host[]): Int32Array {
  const ranks = new Int32Array(hosts.reduce((sum, host) => sum + host.ranks.length, 0));
  let end = 0;
  for (const host of hosts) ranks.set(host.ranks, (end += host.ranks.length) - host.ranks.length);
  return ranks;
}

export const hostAt = ({ block }: Place, rank: number): string =>
  block.hosts.find(({ ranks }) => ranks.includes(rank))?.name ?? '';

/** The ranks around a cell that stands for many: its block, or of a large one the cell's own. */
export function hostsAround({ block, ranks: own }: Place): Host[] {
  if (block.hosts.reduce((sum, { ranks }) => sum + ranks.length, 0) <= MOST_NEARBY) return block.hosts;
  const wanted = new Set(own);
  return block.hosts
    .map(({ name, ranks }) => ({ name, ranks: ranks.filter((rank) => wanted.has(rank)) }))
    .filter(({ ranks }) => ranks.length > 0);
}

interface Room {
  width: number;
  height: number;
}

interface Grid {
  pitch: number;
  hasLabels: boolean;
  /** Of cells in a block. A power of two, so that rows tend to line up with sockets. */
  columns: number;
  blockWidth: number;
  /** From one block to the next. */
  strideX: number;
  strideY: number;
  blocksPerRow: number;
  height: number;
}

function gridsFor(blocks: number, cells: number, room: Room, pitch: number, hasLabels: boolean): Grid[] {
  const gap = hasLabels ? 10 : cells > 16 ? 6 : cells > 1 ? 4 : 0;
  const grids: Grid[] = [];
  for (let power = 1; power < 2 * cells; power *= 2) {
    const columns = Math.min(power, cells);
    const blockWidth = Math.max(columns * pitch, hasLabels ? MIN_LABEL_WIDTH : 0);
    const strideY = Math.ceil(cells / columns) * pitch + (hasLabels ? LABEL_HEIGHT + 2 : gap);
    const blocksPerRow = Math.floor((room.width + gap) / (blockWidth + gap));
    const height = Math.ceil(blocks / blocksPerRow) * strideY;
    if (height <= room.height)
      grids.push({
        pitch,
        hasLabels,
        columns,
        blockWidth,
        strideX: blockWidth + gap,
        strideY,
        blocksPerRow,
        height,
      });
  }
  // Hosts read as hosts when they are squarish. A lone one may as well be wide.
  const aspectError = (grid: Grid): number =>
    blocks === 1 ? grid.height : Math.abs(Math.log(grid.strideX / grid.strideY / 1.5));
  return grids.toSorted((a, b) => aspectError(a) - aspectError(b));
}

/** The largest cells that fit, with hosts' names if they do. Failing that, cells stand for several ranks, and then for several hosts. */
export function layOutMap(hosts: Host[], width: number, height = MAX_HEIGHT): MapLayout {
  const room = { width: Math.max(MIN_LABEL_WIDTH, width - 2 * MARGIN), height };
  const ofHost = hosts.reduce((largest, { ranks }) => Math.max(largest, ranks.length), 1);
  for (let [hostsPerBlock, ranksPerCell] = [1, 1]; ;) {
    const [blocks, most] = [Math.ceil(hosts.length / hostsPerBlock), ofHost * hostsPerBlock];
    const cells = Math.ceil(most / ranksPerCell);
    const [grid] = (hostsPerBlock === 1 ? [true, false] : [false]).flatMap((hasLabels) =>
      PITCHES.flatMap((pitch) => gridsFor(blocks, cells, room, pitch, hasLabels)),
    );
    if (grid) return place(hosts, grid, Math.min(ranksPerCell, most), hostsPerBlock);
    if (cells === 1) hostsPerBlock *= 2;
    ranksPerCell *= 2;
  }
}

function place(hosts: Host[], grid: Grid, ranksPerCell: number, hostsPerBlock: number): MapLayout {
  const { pitch, hasLabels, columns, blockWidth, strideX, strideY, blocksPerRow } = grid;
  const places: Place[] = [];
  const all = ranksOf(hosts);
  for (let [index, end] = [0, 0]; index * hostsPerBlock < hosts.length; index++) {
    const block = {
      hosts: hosts.slice(index * hostsPerBlock, (index + 1) * hostsPerBlock),
      x: MARGIN + (index % blocksPerRow) * strideX,
      y: MARGIN + Math.floor(index / blocksPerRow) * strideY,
    };
    const top = block.y + (hasLabels ? LABEL_HEIGHT : 0);
    const start = end;
    for (const { ranks } of block.hosts) end += ranks.length;
    chunks(all.subarray(start, end), ranksPerCell).forEach((ranks, cell) =>
      places.push({
        ranks,
        block,
        x: block.x + (cell % columns) * pitch,
        y: top + Math.floor(cell / columns) * pitch,
      }),
    );
  }
  const side = pitch - Math.max(1, Math.floor(pitch / 12));
  return {
    places,
    ranksPerCell,
    hostsPerBlock,
    side,
    hasLabels,
    blockWidth,
    height: grid.height + 2 * MARGIN,
  };
}

export function cellAt({ places, side }: MapLayout, x: number, y: number): number | null {
  const index = places.findIndex(
    (each) => x >= each.x && x < each.x + side + 1 && y >= each.y && y < each.y + side + 1,
  );
  return index === -1 ? null : index;
}

/** The nearest cell above (-1) or below (1), or else the same. */
export function cellBeyond({ places }: MapLayout, from: number, direction: -1 | 1): number {
  const { x = 0, y = 0 } = places[from] ?? {};
  const distances = places.map((other) =>
    (other.y - y) * direction > 0 ? Math.abs(other.y - y) + 2 * Math.abs(other.x - x) : Infinity,
  );
  return distances.reduce(
    (best, distance, index) => (distance < (distances[best] ?? Infinity) ? index : best),
    from,
  );
}
