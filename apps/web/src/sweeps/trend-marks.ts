import { slownessOf } from '@rankwatch/core/sweeps';
import type { Trend } from '@rankwatch/hub';

export interface Mark {
  /** Of its point. */
  index: number;
  label: string;
  isRegression: boolean;
}

/** Each run at which the hub's judgement has something begin. */
export function marksOf({ points, unit, regression, accepted }: Trend): Mark[] {
  return points.flatMap(({ run, level }, index) => {
    if (run === regression?.since.run) return { index, label: 'regression starts', isRegression: true };
    if (run === regression?.worsened?.run) return { index, label: 'got worse', isRegression: true };
    if (run === accepted?.from) return { index, label: 'accepted level', isRegression: false };
    const earlier = points[index - 1]?.level ?? null;
    if (level === null || earlier === null || level === earlier) return [];
    const isSlower = slownessOf(level, unit) > slownessOf(earlier, unit);
    return { index, label: isSlower ? 'got slower' : 'got faster', isRegression: false };
  });
}
