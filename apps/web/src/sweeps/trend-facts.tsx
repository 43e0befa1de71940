import { countOf, formatFigure, printable } from '@rankwatch/core';
import type { Trend } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { unitLabel } from '../bench/unit-label.ts';
import { Badge } from '../ui/badge.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { formatChange } from './heat-look.ts';
import { trendLook } from './sweep-look.ts';
import { marksOf } from './trend-marks.ts';

/** The hub's judgement of one series, and what happened to it, newest first. `isMissing`: the run on show is not in it. */
export function TrendFacts({ trend, isMissing }: { trend: Trend; isMissing: boolean }): ReactNode {
  const { points, unit, regression, accepted, hasEnoughHistory, unlikeRuns } = trend;
  const marks = marksOf(trend);
  const events = points
    .map((point, index) => ({ ...point, mark: marks.find((each) => each.index === index) }))
    .filter(({ mark, changes }) => mark !== undefined || changes.length > 0)
    .toReversed();
  return (
    <div className="trend-facts" role="group" aria-label="Judgement" tabIndex={0}>
      <Badge look={trendLook(trend, isMissing)} />
      {regression && (
        <p>
          {formatFigure(regression.after)} {unitLabel(unit)}, against a baseline of{' '}
          {formatFigure(regression.before)} ({formatChange(regression.after, regression.before)}).
        </p>
      )}
      {!regression && !hasEnoughHistory && (
        <p>With {countOf(points.length, 'run')}, it has too little history to judge a small change.</p>
      )}
      {accepted && (
        <p>
          {formatFigure(accepted.level)} {unitLabel(unit)} was accepted as the baseline
          {accepted.by !== null && ` by ${printable(accepted.by)}`}
          {accepted.at !== null && (
            <>
              , at <Timestamp at={accepted.at} />
            </>
          )}
          .
        </p>
      )}
      {isMissing && <p>The run on show did not measure this.</p>}
      {unlikeRuns > 0 && <p className="faint">Left out: {countOf(unlikeRuns, 'run')} on other hardware.</p>}
      {events.map(({ run, at, mark, changes }) => (
        <p key={run} className="trend-event">
          <Link
            from="/sweeps/$name"
            to="."
            search={(search) => ({ ...search, run })}
            resetScroll={false}
            className="rank-link"
          >
            <Timestamp at={at} />
          </Link>
          {mark && ` · ${mark.label}`}
          {changes.map((change) => (
            <code key={change}>{printable(change)}</code>
          ))}
        </p>
      ))}
    </div>
  );
}
