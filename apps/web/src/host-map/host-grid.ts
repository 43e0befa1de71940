/** Where each host's cell lies. Every host has one of its own, however many there are. */

/** Around the cells, for the rings of those at the edge. */
export const MARGIN = 8;
const HEIGHT_WANTED = 260;
const SIDES = { largest: 26, smallest: 3 };
/** A cell with a name in it, for up to so many rows. */
const NAMED = { width: 104, height: 26, rows: 4 };

export interface HostGrid {
  count: number;
  columns: number;
  cellWidth: number;
  cellHeight: number;
  gap: number;
  hasNames: boolean;
  height: number;
}

export function layOutHosts(count: number, width: number): HostGrid {
  function gridOf(cellWidth: number, cellHeight: number): HostGrid {
    const gap = Math.max(1, Math.round(cellHeight / 8));
    const columns = Math.max(1, Math.floor((width - 2 * MARGIN + gap) / (cellWidth + gap)));
    const height = width === 0 ? 0 : 2 * MARGIN + Math.ceil(count / columns) * (cellHeight + gap) - gap;
    return { count, columns, cellWidth, cellHeight, gap, hasNames: cellWidth > cellHeight, height };
  }
  const named = gridOf(NAMED.width, NAMED.height);
  if (count <= named.columns * NAMED.rows) return named;
  let side = SIDES.largest;
  while (side > SIDES.smallest && gridOf(side, side).height > HEIGHT_WANTED) side--;
  return gridOf(side, side);
}

export function placeOf(
  { columns, cellWidth, cellHeight, gap }: HostGrid,
  index: number,
): { x: number; y: number } {
  return {
    x: MARGIN + (index % columns) * (cellWidth + gap),
    y: MARGIN + Math.floor(index / columns) * (cellHeight + gap),
  };
}

export function hostAt(
  { count, columns, cellWidth, cellHeight, gap }: HostGrid,
  x: number,
  y: number,
): number | undefined {
  const [column, row] = [
    Math.floor((x - MARGIN) / (cellWidth + gap)),
    Math.floor((y - MARGIN) / (cellHeight + gap)),
  ];
  const index = row * columns + column;
  return column >= 0 && column < columns && index >= 0 && index < count ? index : undefined;
}
