/** Where each rank lies in the map, in CSS pixels. However large the run, the number of cells is bounded. */
import { stateAt, type ShownState } from '@rankwatch/core';
import { stateLooks } from '../ranks/state-look.ts';

const MAX_PITCH = 48;
/** Below this, a cell has no room for a pattern, and colour would stand alone. */
const MIN_PITCH = 6;
const MAX_HEIGHT = 256;
const LABEL_DIGIT_WIDTH = 7;
const LABEL_GAP = 10;
/** Room for the ring around a culprit on the edge. */
export const MARGIN = 8;

export interface MapLayout {
  ranks: number;
  ranksPerCell: number;
  cells: number;
  /** A power of two, so that rows tend to line up with hosts. */
  columns: number;
  /** From one cell to the next. */
  pitch: number;
  /** Where the cells start, after the row labels. */
  left: number;
  height: number;
}

export function layOutMap(ranks: number, width: number): MapLayout {
  const fitsOneRow = ranks * MAX_PITCH <= width - 2 * MARGIN;
  const left = fitsOneRow ? MARGIN : String(ranks).length * LABEL_DIGIT_WIDTH + LABEL_GAP + MARGIN;
  const room = Math.max(8 * MIN_PITCH, width - left - MARGIN);
  let columns = fitsOneRow ? Math.max(1, ranks) : 2 ** Math.ceil(Math.log2(room / MAX_PITCH));
  let ranksPerCell = 1;
  for (;;) {
    const cells = Math.ceil(ranks / ranksPerCell);
    const pitch = Math.min(MAX_PITCH, Math.floor(room / columns));
    const height = Math.ceil(cells / columns) * pitch;
    if (height <= MAX_HEIGHT)
      return { ranks, ranksPerCell, cells, columns, pitch, left, height: height + 2 * MARGIN };
    if (room / (columns * 2) >= MIN_PITCH) columns *= 2;
    else ranksPerCell *= 2;
  }
}

export function cellOf(layout: MapLayout, rank: number): number {
  return Math.floor(rank / layout.ranksPerCell);
}

export function cornerOf({ columns, pitch, left }: MapLayout, cell: number): { x: number; y: number } {
  return { x: left + (cell % columns) * pitch, y: MARGIN + Math.floor(cell / columns) * pitch };
}

/** A cell's side, without the gap to the next. */
export function sideOf({ pitch }: MapLayout): number {
  return pitch - Math.max(1, Math.floor(pitch / 12));
}

export function cellAt({ columns, pitch, left, cells }: MapLayout, x: number, y: number): number | null {
  const column = Math.floor((x - left) / pitch);
  const cell = Math.floor((y - MARGIN) / pitch) * columns + column;
  return column >= 0 && column < columns && cell >= 0 && cell < cells ? cell : null;
}

export interface Cell {
  /** The rank that speaks for the cell: a culprit if it has one, or else the rank in the worst state. */
  rank: number;
  state: ShownState;
  isCulprit: boolean;
}

export function readCells(layout: MapLayout, states: string, culprits: ReadonlySet<number>): Cell[] {
  const cells: Cell[] = [];
  for (let rank = 0; rank < layout.ranks; rank++) {
    const index = cellOf(layout, rank);
    const candidate = { rank, state: stateAt(states, rank), isCulprit: culprits.has(rank) };
    const worst = cells[index];
    if (!worst || isWorse(candidate, worst)) cells[index] = candidate;
  }
  return cells;
}

function isWorse(a: Cell, b: Cell): boolean {
  if (a.isCulprit !== b.isCulprit) return a.isCulprit;
  return stateLooks[a.state].severity > stateLooks[b.state].severity;
}
