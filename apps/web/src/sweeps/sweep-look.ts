import { isUnderWay, stateOfCell, type CellState, type Series, type SweepRun } from '@rankwatch/core/sweeps';
import type { ComparedCell, Trend } from '@rankwatch/hub';
import type { Look } from '../ui/badge.tsx';

export const cellLooks: Record<CellState, Look> = {
  pending: { hue: 'grey', icon: 'dots', label: 'Not run' },
  passed: { hue: 'green', icon: 'passed', label: 'Passed' },
  flaky: { hue: 'amber', icon: 'warning', label: 'Flaky' },
  hung: { hue: 'red', icon: 'alert', label: 'Hung' },
  failed: { hue: 'red', icon: 'failed', label: 'Failed' },
};

export const SLOWER: Look = { hue: 'red', icon: 'warning', label: 'Slower' };
const IMPORTED: Look = { hue: 'grey', icon: 'download', label: 'Imported' };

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
  // An import has no trials to pass, so it is green only once all of it could be judged.
  return run.trigger === 'import' && (run.judged === 0 || run.unjudged > 0) ? IMPORTED : cellLooks.passed;
}

/** Of one table of a cell. Trials that passed do not make it green while it has a regression. */
export function rowLook(run: SweepRun, cell: ComparedCell, series: Series | undefined): Look {
  const state = stateOfCell(cell);
  const look = run.trigger === 'import' && state === 'pending' ? IMPORTED : cellLooks[state];
  const hasFailed = look !== IMPORTED && state !== 'passed';
  return !hasFailed && cell.slower.some(({ table }) => table === series?.table) ? SLOWER : look;
}

/** `isMissing`: the run on show did not measure it. */
export function trendLook({ regression, hasEnoughHistory }: Trend, isMissing: boolean): Look {
  if (regression) return SLOWER;
  if (isMissing) return { hue: 'grey', icon: 'dots', label: 'Not measured' };
  return hasEnoughHistory
    ? { hue: 'green', icon: 'passed', label: 'No regression' }
    : { hue: 'grey', icon: 'dots', label: 'Not judged' };
}
