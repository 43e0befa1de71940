import { formatDuration, severityOf, rankStates, type RunPageView, type TimelineView } from '@rankwatch/core';
import { useCallback, useMemo, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { isReporting, shownStepOf } from '../steps/shown-step.ts';
import { Canvas, type DrawContext } from '../ui/canvas.tsx';
import { useElementWidth } from '../ui/element-width.ts';
import { Icon } from '../ui/icon.tsx';
import { Prose } from '../verdict/prose.tsx';
import { AdvisorySpans } from './advisory-spans.tsx';
import { drawStateBars, type StateBar } from './draw-state-bars.ts';
import { FindingSpans } from './finding-spans.tsx';
import { placeOf, useTimeCursor } from './time-cursor.ts';
import { TimeSurface } from './time-surface.tsx';
import './time.css';

const STRIP_HEIGHT = 24;
/** So that one rank in 100,000 is seen. */
const THINNEST = 3;
const WORST_FIRST = rankStates.toSorted((a, b) => severityOf(b) - severityOf(a));
const KEY_MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

interface TimeBarProps {
  timeline: TimelineView;
  /** At the time cursor. */
  run: RunPageView;
  present: RunPageView;
}

/** A run that was over between two samples has nothing to look back on. */
export function hasPast({ steps: snapshots }: TimelineView): boolean {
  return (snapshots.at(-1)?.atMs ?? 0) - (snapshots[0]?.atMs ?? 0) >= 250;
}

/** The one time cursor of the run page, over the share of ranks in each state. It stays at the foot of the window. */
export function TimeBar({ timeline, run, present }: TimeBarProps): ReactNode {
  const times = useMemo(() => timeline.steps.map(({ atMs }) => atMs), [timeline]);
  const { index, isPresent, moveBy } = useTimeCursor(times);
  const track = useRef<HTMLDivElement>(null);
  const width = useElementWidth(track);
  const draw = useCallback(
    (drawing: DrawContext) => drawStateBars(drawing, sharesOf(timeline, times, drawing.width)),
    [timeline, times],
  );
  useKeys({ '[': () => moveBy(-1), ']': () => moveBy(1), l: () => moveBy(Infinity) });

  function onKeyDown(event: KeyboardEvent): void {
    const count = KEY_MOVES[event.key];
    if (count === undefined || event.altKey) return;
    event.preventDefault();
    moveBy(count);
  }

  const [shownMs = 0, lastMs = 0] = [times[index], times.at(-1)];
  const isLive = isReporting(present);
  const hasEnded = present.endedAt !== null || !!shownStepOf(present)?.outcome;
  const latest = isLive ? 'Live' : hasEnded ? 'The end' : 'Last known';
  return (
    <section className="panel time-bar" aria-label="Time bar" data-present={isPresent}>
      {run.pastMs !== null && (
        <output className="time-bar-then" aria-label="Verdict then">
          <strong>After {formatDuration(run.pastMs)}:</strong> <Prose text={run.verdict.sentence} />
        </output>
      )}
      <p className="time-bar-label figures">
        <strong>{isPresent ? latest : formatDuration(shownMs)}</strong>
        <span className="faint small">
          {isPresent ? 'Drag to look back' : `of ${formatDuration(lastMs)}`}
        </span>
      </p>
      <div
        ref={track}
        className="time-bar-track"
        role="slider"
        tabIndex={0}
        aria-label="Time cursor"
        aria-valuemin={times[0]}
        aria-valuemax={lastMs}
        aria-valuenow={shownMs}
        aria-valuetext={isPresent ? latest : `after ${formatDuration(shownMs)}`}
        onKeyDown={onKeyDown}
      >
        <TimeSurface times={times}>
          <FindingSpans timeline={timeline} times={times} />
          <AdvisorySpans spans={timeline.advisories} times={times} />
          <Canvas width={width} height={STRIP_HEIGHT} draw={draw} />
        </TimeSurface>
      </div>
      <button
        type="button"
        className={isPresent ? 'button' : 'button solid'}
        disabled={isPresent}
        onClick={() => moveBy(Infinity)}
      >
        {isLive ? 'Back to live' : 'To the end'}
        <Icon name="right" />
      </button>
    </section>
  );
}

function sharesOf({ steps: snapshots }: TimelineView, times: number[], width: number): StateBar[] {
  return snapshots.flatMap(({ atMs, counts }, index) => {
    const present = WORST_FIRST.filter((state) => counts[state]);
    const total = present.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
    const x = placeOf(times, atMs) * width;
    const span = { x, width: placeOf(times, times[index + 1]) * width - x };
    let y = 0;
    return present.map((state) => {
      const height = THINNEST + ((STRIP_HEIGHT - THINNEST * present.length) * (counts[state] ?? 0)) / total;
      y += height;
      return { state, ...span, y: y - height, height };
    });
  });
}
