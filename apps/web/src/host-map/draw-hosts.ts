import { hostStateAt, hostStates, remember, type HostMap, type HostMapState } from '@rankwatch/core';
import { drawRings, shortened, strokeIcon } from '../ui/canvas-marks.ts';
import type { DrawContext } from '../ui/canvas.tsx';
import { MARGIN, placeOf, type HostGrid } from './host-grid.ts';
import { hostLooks, isSolid, needsAttention } from './host-look.ts';

/** Under this side a cell has no room for its icon and is easy to miss, so trouble gets a ring. */
const ICON_SIDE = 12;
const MAX_RINGS = 24;
/** A longer row shows by itself, and a ring in it would seem to mark one host. */
const MAX_RINGED_HOSTS = 64;

export function drawHosts(drawing: DrawContext, grid: HostGrid, map: HostMap): void {
  const { context, color } = drawing;
  const tiles = new Map<HostMapState, HTMLCanvasElement>();
  for (const [index, name] of map.hosts.entries()) {
    const [state, { x, y }] = [hostStateAt(map, index), placeOf(grid, index)];
    const tile = remember(tiles, state, () => createTile(drawing, grid, state));
    context.drawImage(tile, x, y, grid.cellWidth, grid.cellHeight);
    if (!grid.hasNames) continue;
    context.fillStyle = color(isSolid(state) ? 'surface' : 'ink-soft');
    const text = shortened(context, name, grid.cellWidth - grid.cellHeight - 4);
    context.fillText(text, x + grid.cellHeight, y + grid.cellHeight / 2 + 0.5);
  }
  if (grid.cellHeight >= ICON_SIDE) return;
  for (const state of ['suspect', 'failed', 'stuck'] as const) {
    const centres = ringedHosts(map, state).map((index) => {
      const { x, y } = placeOf(grid, index);
      return { x: x + grid.cellWidth / 2, y: y + grid.cellHeight / 2 };
    });
    drawRings(drawing, centres, grid.cellHeight / 2 + MARGIN - 2, hostLooks[state].hue);
  }
}

/** The middle of each row of neighbours in that state. Where there are too many, the longest go without. */
function ringedHosts(map: HostMap, state: HostMapState): number[] {
  const rows = [...map.states.matchAll(new RegExp(`${hostStates.indexOf(state)}+`, 'g'))];
  return rows
    .filter(([row]) => row.length <= MAX_RINGED_HOSTS)
    .toSorted((a, b) => a[0].length - b[0].length)
    .slice(0, MAX_RINGS)
    .map(({ 0: row, index }) => index + Math.floor(row.length / 2));
}

/** Thousands of cells look alike, so each look is drawn once and then stamped. */
function createTile(
  { color }: DrawContext,
  { cellWidth, cellHeight: side }: HostGrid,
  state: HostMapState,
): HTMLCanvasElement {
  const tile = document.createElement('canvas');
  [tile.width, tile.height] = [Math.round(cellWidth * devicePixelRatio), Math.round(side * devicePixelRatio)];
  const context = tile.getContext('2d');
  if (!context) return tile;
  const { hue, icon } = hostLooks[state];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = color(isSolid(state) ? hue : `${hue}-wash`);
  context.strokeStyle = color(state === 'idle' ? 'line' : isSolid(state) ? 'surface' : hue);
  if (state === 'idle') {
    context.roundRect(0.5, 0.5, cellWidth - 1, side - 1, side / 7);
    context.stroke();
    return tile;
  }
  context.roundRect(0, 0, cellWidth, side, side / 7);
  context.fill();
  if (side >= ICON_SIDE) strokeIcon(context, icon, side * 0.2, side * 0.2, side * 0.6, 1.8);
  else drawSmallMark(context, state, side, color(hue));
  return tile;
}

/** Shapes that a few pixels can tell apart. */
function drawSmallMark(
  context: CanvasRenderingContext2D,
  state: HostMapState,
  side: number,
  ink: string,
): void {
  context.fillStyle = ink;
  // Only trouble is drawn at full strength.
  if (!needsAttention(state)) context.globalAlpha = state === 'healthy' ? 0.25 : 0.55;
  if (state === 'healthy') context.fill();
  else if (state === 'neutral') context.fillRect(1, Math.floor(side / 2), side - 2, 1);
  else if (state === 'away') strokeIcon(context, 'cross', -side / 2, -side / 2, 2 * side, 8 / side + 0.3);
  else if (state === 'suspect' || !isSolid(state))
    strokeIcon(context, 'hatch', -side / 2, -side / 2, 2 * side, 8 / side);
}
