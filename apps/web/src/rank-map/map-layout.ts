/** Where each rank lies in the map, in CSS pixels: a block for each host. However large the run, the cells are bounded. */
import { formatHostlist, unpackRanks, type RunView } from '@rankwatch/core';

/** From one cell to the next. Below the last, a cell has no room for a pattern, and colour would stand alone. */
const PITCHES = [44, 36, 30, 24, 20, 16, 13, 10, 8, 6];
const MAX_HEIGHT = 360;
export const LABEL_HEIGHT = 18;
const MIN_LABEL_WIDTH = 52;
/** Room for the ring around a culprit on the edge. */
export const MARGIN = 8;

export interface Host {
  name: string;
  ranks: number[];
}

export interface Block {
  label: string;
  x: number;
  y: number;
}

export interface Place {
  ranks: number[];
  block: Block;
  x: number;
  y: number;
}

export interface MapLayout {
  places: Place[];
  ranksPerCell: number;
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
}: Pick<RunView, 'hosts' | 'placement' | 'worldSize'>): Host[] {
  const known = hosts.map(({ name }, index) => ({ name, ranks: unpackRanks(placement[index] ?? []) }));
  const isPlaced = new Uint8Array(worldSize);
  for (const { ranks } of known) for (const rank of ranks) isPlaced[rank] = 1;
  const unseen = { name: 'no host', ranks: [...isPlaced.keys()].filter((rank) => !isPlaced[rank]) };
  const inOrder = known.toSorted((a, b) => (a.ranks[0] ?? 0) - (b.ranks[0] ?? 0));
  const largest = known.reduce((most, { ranks }) => Math.max(most, ranks.length), 0) || worldSize;
  const unseenBlocks = chunks(unseen.ranks, largest).map((ranks) => ({ ...unseen, ranks }));
  return [...inOrder, ...unseenBlocks].filter(({ ranks }) => ranks.length > 0);
}

function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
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

function gridsFor(blocks: number, cells: number, room: number, pitch: number, hasLabels: boolean): Grid[] {
  const gap = hasLabels ? 10 : cells > 16 ? 6 : cells > 1 ? 4 : 0;
  const grids: Grid[] = [];
  for (let power = 1; power < 2 * cells; power *= 2) {
    const columns = Math.min(power, cells);
    const blockWidth = Math.max(columns * pitch, hasLabels ? MIN_LABEL_WIDTH : 0);
    const strideY = Math.ceil(cells / columns) * pitch + (hasLabels ? LABEL_HEIGHT + 2 : gap);
    const blocksPerRow = Math.floor((room + gap) / (blockWidth + gap));
    const height = Math.ceil(blocks / blocksPerRow) * strideY;
    if (height <= MAX_HEIGHT)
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
export function layOutMap(hosts: Host[], width: number): MapLayout {
  const room = Math.max(MIN_LABEL_WIDTH, width - 2 * MARGIN);
  const most = hosts.reduce((largest, { ranks }) => Math.max(largest, ranks.length), 1);
  for (let ranksPerCell = 1; ranksPerCell < 2 * most; ranksPerCell *= 2) {
    const cells = Math.ceil(most / ranksPerCell);
    const [grid] = [true, false].flatMap((hasLabels) =>
      PITCHES.flatMap((pitch) => gridsFor(hosts.length, cells, room, pitch, hasLabels)),
    );
    if (grid) return place(hosts, grid, Math.min(ranksPerCell, most));
  }
  const paired = chunks(hosts, 2).map((two) => ({
    name: formatHostlist(two.map(({ name }) => name)),
    ranks: two.flatMap(({ ranks }) => ranks),
  }));
  return layOutMap(paired, width);
}

function place(hosts: Host[], grid: Grid, ranksPerCell: number): MapLayout {
  const { pitch, hasLabels, columns, blockWidth, strideX, strideY, blocksPerRow } = grid;
  const places = hosts.flatMap(({ name, ranks: all }, index) => {
    const block = {
      label: name,
      x: MARGIN + (index % blocksPerRow) * strideX,
      y: MARGIN + Math.floor(index / blocksPerRow) * strideY,
    };
    const top = block.y + (hasLabels ? LABEL_HEIGHT : 0);
    return chunks(all, ranksPerCell).map((ranks, cell) => ({
      ranks,
      block,
      x: block.x + (cell % columns) * pitch,
      y: top + Math.floor(cell / columns) * pitch,
    }));
  });
  const side = pitch - Math.max(1, Math.floor(pitch / 12));
  return { places, ranksPerCell, side, hasLabels, blockWidth, height: grid.height + 2 * MARGIN };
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
