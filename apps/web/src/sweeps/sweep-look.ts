import { isUnderWay, type CellState, type SweepRun } from '@rankwatch/core/sweeps';
import type { Look } from '../ui/badge.tsx';

export const cellLooks: Record<CellState, Look> = {
  pending: { hue: 'grey', icon: 'dots', label: 'Not run' },
  passed: { hue: 'green', icon: 'passed', label: 'Passed' },
  flaky: { hue: 'amber', icon: 'warning', label: 'Flaky' },
  hung: { hue: 'red', icon: 'alert', label: 'Hung' },
  failed: { hue: 'red', icon: 'failed', label: 'Failed' },
};

export const SLOWER: Look = { hue: 'red', icon: 'warning', label: 'Slower' };
export const IMPORTED: Look = { hue: 'grey', icon: 'download', label: 'Imported' };

export function sweepRunLook(run: SweepRun | null): Look {
  if (!run) return cellLooks.pending;
  if (isUnderWay(run))
    return {
      hue: 'blue',
      icon: 'play',
      label: run.status === 'queued' || run.waitsFor ? 'Queued' : 'Running',
    };
  if (run.failingCells > 0) return cellLooks.failed;
  if (run.regressions.length > 0) return SLOWER;
  if (run.status !== 'finished')
    return { hue: 'grey', icon: 'neutral', label: run.status === 'cancelled' ? 'Cancelled' : 'Interrupted' };
  return run.trigger === 'import' ? IMPORTED : cellLooks.passed;
}
