import { useChoose, useRunSearch } from '../run/selection.ts';

/** The axis runs on past the last snapshot, so that the last state has some width. */
const OVERHANG = 1.03;

export interface TimeCursor {
  /** Of the snapshot on show. */
  index: number;
  isPresent: boolean;
  /** Where the axis ends. It starts at 0. */
  endMs: number;
  /** From 0 to 1. */
  placeOf: (ms: number) => number;
  /** To the snapshot that was in force then. The last is the present. */
  moveTo: (ms: number) => void;
  moveBy: (count: number) => void;
}

/** `times` are those of the history's snapshots. */
export function useTimeCursor(times: readonly number[]): TimeCursor {
  const { at } = useRunSearch();
  const choose = useChoose();
  const last = times.length - 1;
  const endMs = Math.max(1, (times[last] ?? 0) * OVERHANG);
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
    endMs,
    placeOf: (ms) => ms / endMs,
    moveTo: (ms) => show(indexAt(ms)),
    moveBy: (count) => show(index + count),
  };
}

export const percent = (share: number): string => `${100 * share}%`;
