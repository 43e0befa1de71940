import { formatSizes } from '../formats/sizes.ts';
import { formatTime } from '../formats/table.ts';
import { countOf, formatBytes, formatFigure } from '../formats/units.ts';
import { failureRateOf, isUnderWay, type CellResult, type Regression, type SweepRun } from './results.ts';

const formatShare = (share: number): string => `${Math.round(100 * share)}%`;

export type CellState = 'pending' | 'passed' | 'flaky' | 'hung' | 'failed';

export function stateOfCell({ trials }: Pick<CellResult, 'trials'>): CellState {
  const { failures } = failureRateOf(trials);
  if (failures === 0) return trials.length === 0 ? 'pending' : 'passed';
  return failures < trials.length
    ? 'flaky'
    : trials.some(({ outcome }) => outcome === 'hung')
      ? 'hung'
      : 'failed';
}

/** `fails 2 of 10 (95% interval 6% to 51%)`. */
export function describeFailures({ trials: all }: Pick<CellResult, 'trials'>): string {
  const { failures, trials, low, high } = failureRateOf(all);
  return `fails ${failures} of ${trials} (95% interval ${formatShare(low)} to ${formatShare(high)})`;
}

export function describeRegression({
  table,
  sizes,
  sizeBytes,
  slowdown,
  before,
  after,
  unit,
}: Regression): string {
  const others = sizes.length > 1 ? `; slower at ${formatSizes(sizes)}` : '';
  const longer =
    slowdown < 1 ? `${formatShare(slowdown)} slower` : `${(1 + slowdown).toFixed(1)} times as slow`;
  // A rate that is not nil is never 100% lower.
  const amount = unit === 'us' ? longer : `${formatShare(Math.min(0.99, 1 - after / before))} lower`;
  return `${table} is ${amount} at ${formatBytes(sizeBytes)}: ${formatFigure(before)} to ${formatFigure(after)} ${unit}${others}`;
}

const describeStep = (changes: string[]): string =>
  changes.length > 0 ? `Changed then: ${changes.join('; ')}.` : 'Nothing that is recorded changed then.';

/** At its start and since. */
export const describeChanges = ({ changes, worsened, caveat }: Regression): string =>
  [
    describeStep(changes),
    worsened && `It got worse at ${formatTime(worsened.at)}. ${describeStep(worsened.changes)}`,
    caveat,
  ]
    .filter(Boolean)
    .join(' ');

/** Too little history is said, so that it never reads as no regression. */
export function describeSweepRun(run: SweepRun): string {
  const { status, progress, failingCells, regressions, judged, unjudged } = run;
  if (status === 'queued') return run.waitsFor === undefined ? 'Starting.' : `Waits for ${run.waitsFor}.`;
  const problems = [
    failingCells > 0 && `${countOf(failingCells, 'cell')} hung or failed`,
    regressions.length > 0 && countOf(regressions.length, 'regression'),
  ]
    .filter(Boolean)
    .join(', and ');
  if (status !== 'finished') {
    const lead =
      isUnderWay(run) && run.waitsFor !== undefined
        ? `Waits for ${run.waitsFor}, ${status === 'narrowing' ? 'to narrow down ' : ''}after`
        : status === 'narrowing'
          ? 'Narrowing down after'
          : isUnderWay(run)
            ? 'Running: done with'
            : status === 'cancelled'
              ? 'Cancelled after'
              : 'Interrupted after';
    return `${lead} ${progress.done} of ${countOf(progress.total, 'trial')}${problems && `; ${problems}`}.`;
  }
  const history =
    unjudged > 0
      ? ` Too little history to judge ${judged > 0 ? `${unjudged} of ${unjudged + judged} series` : 'small changes'}.`
      : '';
  return `${problems || (run.trigger === 'import' ? 'Imported' : 'Every trial passed')}${!problems && judged > 0 ? ', with no regression' : ''}.${history}`;
}
