import {
  countOf,
  formatCommand,
  formatCount,
  isOpen,
  printable,
  type JudgedRun,
  type RunPageView,
  type StepRow,
} from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import { use, useState, type ReactNode } from 'react';
import { useIsStale } from '../hub/connection.ts';
import { useKeys } from '../keys/use-key.ts';
import { describeOutcome } from '../run/run-wording.ts';
import { applyChoice, StepContext, useChoose, useRunSearch } from '../run/selection.ts';
import { Badge } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';
import { shownLook, useIsOutOfDate, useVerdictLook } from '../verdict/verdict-look.ts';
import { VerdictSentence } from '../verdict/verdict-sentence.tsx';
import { unfoldedSteps } from './fold-steps.ts';
import './steps.css';

export function StepList({ run }: { run: RunPageView }): ReactNode {
  const shown = use(StepContext);
  const isPinned = useRunSearch().step !== undefined;
  const choose = useChoose();
  const isStale = useIsStale();
  const [showsAll, setShowsAll] = useState(false);
  // Ids count from 0, so the keys also reach the steps that are not listed.
  const show = (step: number): void => {
    if (step >= 0 && step <= Number(run.steps.at(-1)?.id)) choose({ step });
  };
  const follow = (): void => choose({ step: undefined });
  useKeys({ ',': () => show(Number(shown) - 1), '.': () => show(Number(shown) + 1), s: follow });
  if (run.stepCount < 2) return null;

  const unfolded = unfoldedSteps(run.steps, shown);
  const folded = run.steps.filter((step) => !unfolded.includes(step));
  const unlisted = run.stepCount - run.steps.length;
  const tools = (
    <div className="step-tools figures">
      <span className="faint small">
        {countOf(run.stepCount, 'step')}
        {!showsAll && folded.length > 0 && ` · folded: ${tally(folded, run, isStale)}`}
        {unlisted > 0 && ` · ${formatCount(unlisted)} left out`}
      </span>
      {isPinned && (
        <button type="button" className="button quiet" onClick={follow}>
          Follow the step in trouble
        </button>
      )}
      {folded.length > 0 && (
        <button
          type="button"
          className="button quiet"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? 'Show fewer' : `Show ${folded.length} more`}
        </button>
      )}
    </div>
  );
  return (
    <Panel title="Steps" aside={tools}>
      <div className="table-scroll step-rows">
        <table className="table" aria-label="Steps">
          <thead>
            <tr>
              <th>Step</th>
              <th>Command</th>
              <th className="number">Watched</th>
              <th>Outcome</th>
              <th>Verdict</th>
              <th>Launcher’s name</th>
            </tr>
          </thead>
          <tbody>
            {(showsAll ? run.steps : unfolded).map((step) => (
              <Row key={step.id} run={run} step={step} isShown={step.id === shown} />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function asRun({ id, verdict, outcome }: StepRow, run: RunPageView): JudgedRun {
  const findingKind = run.findings.find((each) => each.step === id && isOpen(each))?.kind ?? null;
  return { verdict, findingKind, status: outcome ?? run.status, isRecording: run.isRecording };
}

/** `3 failed, 46 healthy`. */
function tally(steps: StepRow[], run: RunPageView, isStale: boolean): string {
  const labels = steps.map((step) => shownLook(asRun(step, run), isStale).label.toLowerCase());
  return [...new Set(labels)]
    .map((label) => `${labels.filter((each) => each === label).length} ${label}`)
    .join(', ');
}

function Row({ run, step, isShown }: { run: RunPageView; step: StepRow; isShown: boolean }): ReactNode {
  const { id, watchedRanks, worldSize, verdict, hasRanks } = step;
  const judged = asRun(step, run);
  const [look, isOutOfDate] = [useVerdictLook(judged), useIsOutOfDate(judged)];
  const command = printable(formatCommand(step.command));
  return (
    <tr data-selected={isShown}>
      <th scope="row">
        <Link
          from="/runs/$id"
          to="."
          search={(search) => applyChoice(search, { step: Number(id) }, id)}
          resetScroll={false}
          aria-label={`Step ${id}`}
          aria-current={isShown ? 'page' : undefined}
          title={`${command}\n${printable(verdict.sentence)}`}
        >
          <Icon name="right" />
          {id}
        </Link>
      </th>
      <td>
        <code>{command}</code>
      </td>
      <td className="number">
        {formatCount(watchedRanks)} of {formatCount(worldSize)}
      </td>
      <td>{describeOutcome({ ...judged, exitCode: null }, isOutOfDate)}</td>
      <td>
        <Badge look={look} />{' '}
        <span className="step-sentence">
          {!hasRanks && 'Only its totals are kept. '}
          <VerdictSentence run={judged} />
        </span>
      </td>
      <td>{printable(step.launcherName ?? '–')}</td>
    </tr>
  );
}
