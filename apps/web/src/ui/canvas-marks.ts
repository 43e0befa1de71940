/** What the maps of ranks and of hosts both draw. */
import { printable } from '@rankwatch/core';
import type { Hue } from '../theme/hue.ts';
import type { DrawContext } from './canvas.tsx';
import { iconPaths, type IconName } from './icon.tsx';

/** In the context's stroke style. The line's width is on the icons' own grid. */
export function strokeIcon(
  context: CanvasRenderingContext2D,
  icon: IconName,
  x: number,
  y: number,
  side: number,
  lineWidth: number,
): void {
  context.save();
  context.translate(x, y);
  context.scale(side / 16, side / 16);
  context.lineWidth = lineWidth;
  context.lineCap = context.lineJoin = 'round';
  context.stroke(new Path2D(iconPaths[icon]));
  context.restore();
}

/** Hosts differ in the end of their first label, so that is what stays. */
export function shortened(context: CanvasRenderingContext2D, name: string, width: number): string {
  let text = printable(name);
  if (context.measureText(text).width > width) text = text.replace(/\..*/, '');
  while (text.length > 2 && context.measureText(text).width > width) text = `…${text.slice(2)}`;
  return text;
}

export function drawRings(
  { context, color }: DrawContext,
  centres: { x: number; y: number }[],
  radius: number,
  hue: Hue,
): void {
  const rings = new Path2D();
  for (const { x, y } of centres) {
    rings.moveTo(x + radius, y);
    rings.arc(x, y, radius, 0, 2 * Math.PI);
  }
  for (const [variable, lineWidth] of [
    ['surface', 5],
    [hue, 2],
  ] as const) {
    context.strokeStyle = color(variable);
    context.lineWidth = lineWidth;
    context.stroke(rings);
  }
}
