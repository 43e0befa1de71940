import { formatCount } from '@rankwatch/core';
import { slownessOf, type Series } from '@rankwatch/core/sweeps';
import type { Hue } from '../theme/hue.ts';

/** A difference gets a deeper colour past each of these shares of the time. Only a regression gets the last. */
const SHADES = [0.05, 0.15, 0.5];

interface HeatLook {
  text: string;
  hue: Hue;
  shade: number;
}

/** In the unit's own terms: half the bandwidth is −50%, and twice the latency +100%. */
export function formatChange(value: number, reference: number): string {
  const percent = Math.round(100 * (value / reference - 1));
  return `${percent < 0 ? '−' : '+'}${formatCount(Math.abs(percent))}%`;
}

/** Red is kept for what the hub has judged to be a regression, since one run's difference may be noise. */
export function heatLookOf(
  value: number,
  reference: number | undefined,
  unit: Series['unit'],
  isRegression: boolean,
): HeatLook {
  if (!reference) return { text: 'new', hue: 'grey', shade: 0 };
  const slower = slownessOf(value, unit) - slownessOf(reference, unit);
  const shade = SHADES.filter((share) => Math.abs(slower) >= Math.log1p(share)).length;
  const text = formatChange(value, reference);
  if (slower > 0 && isRegression) return { text, hue: 'red', shade };
  return { text, hue: slower > 0 ? 'amber' : 'blue', shade: Math.min(shade, SHADES.length - 1) };
}
