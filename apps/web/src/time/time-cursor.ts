import { useChoose, useRunSearch } from '../run/selection.ts';

/** The axis runs on past the last snapshot, so that the last state has some width. */
const OVERHANG = 1.03;

/** The axis starts with the step, which may be late on the run's clock. */
function axisOf(times: readonly number[]): { startMs: number; spanMs: number } {
  const startMs = times[0] ?? 0;
  return { startMs, spanMs: Math.max(1, ((times.at(-1) ?? 0) - startMs) * OVERHANG) };
}

/** From 0 to 1. With no time, the end of the axis. */
export function placeOf(times: readonly number[], ms: number | null | undefined): number {
  const { startMs, spanMs } = axisOf(times);
  return typeof ms === 'number' ? (ms - startMs) / spanMs : 1;
}

export interface TimeCursor {
  /** Of the snapshot on show. */
  index: number;
  isPresent: boolean;
  /** To the snapshot that was in force at that place of the axis. The last is the present. */
  moveTo: (place: number) => void;
  moveBy: (count: number) => void;
}

/** `times` are those of the history's snapshots. */
export function useTimeCursor(times: readonly number[]): TimeCursor {
  const { at } = useRunSearch();
  const choose = useChoose();
  const last = times.length - 1;
  const { startMs, spanMs } = axisOf(times);
  const indexAt = (ms: number): number =>
    Math.max(
      0,
      times.findLastIndex((time) => time <= ms),
    );
  const index = indexAt(at ?? Infinity);

  function show(target: number): void {
    const next = target >= last ? undefined : times[Math.max(0, target)];
    if (next !== at) choose({ at: next });
  }
  return {
    index,
    isPresent: at === undefined,
    moveTo: (place) => show(indexAt(startMs + place * spanMs)),
    moveBy: (count) => show(index + count),
  };
}

export const percent = (share: number): string => `${100 * share}%`;
