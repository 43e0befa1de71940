import { severityOf, type RankState } from '@rankwatch/core';
import { stateLooks } from '../ranks/state-look.ts';
import type { Hue } from '../theme/hue.ts';
import type { DrawContext } from '../ui/canvas.tsx';

const TILE = 6;

/** Each hue has a texture too, as a path on one tile. Red is solid. */
const TEXTURES: Partial<Record<Hue, string>> = {
  amber: 'M-1 1l2-2M0 6l6-6M5 7l2-2',
  blue: 'M2.5 3h1',
  violet: 'M0 0l6 6M6 0l-6 6',
  grey: 'M0 3h6',
};

/** Returns what to fill the bar of a state with. */
function createStateFills({ context, color }: DrawContext): (state: RankState) => CanvasPattern | string {
  const fills = new Map<Hue, CanvasPattern | string>();
  return (state) => {
    const { hue } = stateLooks[state];
    const fill =
      fills.get(hue) ??
      (hue === 'red' ? null : context.createPattern(tileOf(hue, color), 'repeat')) ??
      color(hue);
    fills.set(hue, fill);
    return fill;
  };
}

function tileOf(hue: Hue, color: DrawContext['color']): HTMLCanvasElement {
  const tile = document.createElement('canvas');
  tile.width = tile.height = TILE;
  const context = tile.getContext('2d');
  if (!context) return tile;
  context.fillStyle = color(`${hue}-wash`);
  context.fillRect(0, 0, TILE, TILE);
  context.fillStyle = context.strokeStyle = color(hue);
  context.globalAlpha = hue === 'green' ? 0.25 : 0.1;
  context.fillRect(0, 0, TILE, TILE);
  context.globalAlpha = 0.45;
  context.stroke(new Path2D(TEXTURES[hue]));
  return tile;
}

export interface StateBar {
  state: RankState;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The worst are drawn last, and at least a pixel wide, so that each pixel shows the worst state under it. */
export function drawStateBars(drawing: DrawContext, bars: StateBar[]): void {
  const fillOf = createStateFills(drawing);
  for (const { state, x, y, width, height } of bars.toSorted(
    (a, b) => severityOf(a.state) - severityOf(b.state),
  )) {
    drawing.context.fillStyle = fillOf(state);
    drawing.context.fillRect(Math.floor(x), y, Math.max(1, Math.ceil(x + width) - Math.floor(x)), height);
  }
}
