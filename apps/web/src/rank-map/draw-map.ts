import { stateLooks } from '../ranks/state-look.ts';
import { iconPaths } from '../ui/icon.tsx';
import { cornerOf, MARGIN, sideOf, type Cell, type MapLayout } from './map-layout.ts';

/** From this side up, a cell shows its rank's number under its glyph. */
const NUMBERED_SIDE = 30;
/** Under this side a cell is easy to miss, so culprits get a ring, unless they are too many to miss. */
const RINGED_SIDE = 14;
const MAX_RINGS = 64;
const ROW_LABEL_SPACING = 20;

interface Brush {
  context: CanvasRenderingContext2D;
  color: (variable: string) => string;
  layout: MapLayout;
}

export function drawMap(canvas: HTMLCanvasElement, width: number, layout: MapLayout, cells: Cell[]): void {
  const scale = devicePixelRatio;
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(layout.height * scale);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(scale, scale);
  context.font = `500 11px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = 'middle';

  const brush = { context, color: createPalette(canvas), layout };
  drawCells(brush, cells, scale);
  drawRowLabels(brush);
  drawRings(brush, cells);
}

/** A canvas cannot read `light-dark()`, so the element's own style resolves each variable. */
function createPalette(element: HTMLElement): Brush['color'] {
  const colors = new Map<string, string>();
  return (variable) => {
    const known = colors.get(variable);
    if (known) return known;
    element.style.color = `var(--${variable})`;
    const { color } = getComputedStyle(element);
    colors.set(variable, color);
    return color;
  };
}

function colorsOf({ color }: Brush, { state, isCulprit }: Cell): { fill: string; ink: string } {
  const { hue } = stateLooks[state];
  return isCulprit
    ? { fill: color('red'), ink: color('surface') }
    : { fill: color(`${hue}-wash`), ink: color(hue) };
}

/** Thousands of cells look alike, so each look is drawn once and then stamped. */
function drawCells(brush: Brush, cells: Cell[], scale: number): void {
  const { context, layout } = brush;
  const side = sideOf(layout);
  const tiles = new Map<string, HTMLCanvasElement>();
  context.textAlign = 'center';
  cells.forEach((cell, index) => {
    const key = `${cell.state} ${cell.isCulprit}`;
    const tile = tiles.get(key) ?? createTile(brush, cell, scale);
    tiles.set(key, tile);
    const { x, y } = cornerOf(layout, index);
    context.drawImage(tile, x, y, side, side);
    if (side < NUMBERED_SIDE) return;
    context.fillStyle = colorsOf(brush, cell).ink;
    context.fillText(String(cell.rank), x + side / 2, y + side * 0.74);
  });
}

function createTile(brush: Brush, cell: Cell, scale: number): HTMLCanvasElement {
  const side = sideOf(brush.layout);
  const tile = document.createElement('canvas');
  tile.width = tile.height = Math.round(side * scale);
  const context = tile.getContext('2d');
  if (!context) return tile;
  const { fill, ink } = colorsOf(brush, cell);
  context.scale(scale, scale);
  context.fillStyle = fill;
  context.roundRect(0, 0, side, side, side / 7);
  context.fill();
  // So small a glyph would only dim the mark that the ring points at.
  if (cell.isCulprit && side < RINGED_SIDE) return tile;

  const isNumbered = side >= NUMBERED_SIDE;
  const glyphSide = isNumbered ? side * 0.36 : Math.min(side, 6 + side * 0.35);
  context.translate((side - glyphSide) / 2, isNumbered ? side * 0.16 : (side - glyphSide) / 2);
  context.scale(glyphSide / 16, glyphSide / 16);
  context.strokeStyle = ink;
  context.lineWidth = side < RINGED_SIDE ? 1.6 : 2;
  context.lineCap = context.lineJoin = 'round';
  context.stroke(new Path2D(iconPaths[stateLooks[cell.state].icon]));
  return tile;
}

function drawRowLabels({ context, color, layout }: Brush): void {
  if (layout.left === MARGIN) return;
  const rowsPerLabel = 2 ** Math.max(0, Math.ceil(Math.log2(ROW_LABEL_SPACING / layout.pitch)));
  context.fillStyle = color('ink-faint');
  context.textAlign = 'right';
  for (let cell = 0; cell < layout.cells; cell += rowsPerLabel * layout.columns) {
    const { x, y } = cornerOf(layout, cell);
    context.fillText(String(cell * layout.ranksPerCell), x - MARGIN, y + sideOf(layout) / 2);
  }
}

function drawRings({ context, color, layout }: Brush, cells: Cell[]): void {
  const side = sideOf(layout);
  const marked = cells.flatMap((cell, index) => (cell.isCulprit ? [index] : []));
  if (side >= RINGED_SIDE || marked.length > MAX_RINGS) return;
  const rings = new Path2D();
  const radius = side / 2 + MARGIN - 2;
  for (const index of marked) {
    const { x, y } = cornerOf(layout, index);
    rings.moveTo(x + side / 2 + radius, y + side / 2);
    rings.arc(x + side / 2, y + side / 2, radius, 0, 2 * Math.PI);
  }
  for (const [variable, lineWidth] of [
    ['surface', 5],
    ['red', 2],
  ] as const) {
    context.strokeStyle = color(variable);
    context.lineWidth = lineWidth;
    context.stroke(rings);
  }
}
