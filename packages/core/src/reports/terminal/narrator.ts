import { setupDifferences, setupsOf } from '../../diagnosis/setup-differences.ts';
import type { Advisory } from '../../model/advisory.ts';
import { isOpen, type Finding } from '../../model/finding.ts';
import { someRank } from '../../model/rank-runs.ts';
import { RankSet } from '../../model/rank-set.ts';
import { fromHostTime } from '../../model/host-time.ts';
import type { Warning } from '../../model/run.ts';
import { sumOf } from '../../state/held-bytes.ts';
import type { RunState, StepState } from '../../state/run-state.ts';
import { currentStack } from '../../state/step-state.ts';
import { leadingStep } from '../../views/steps.ts';
import { unwatchedSentence, verdictOf } from '../../views/verdict.ts';
import { createAdvisoryTeller } from './advisory-teller.ts';
import { FINDING_ROWS, findingLines } from './finding-lines.ts';
import { findingStackLines } from './finding-stacks.ts';
import { countRows, SCREEN_ROWS } from './screen.ts';
import { closingTimeLine } from './time-lines.ts';

/** Tells the terminal what the dashboard shows, each thing once. A finding with its stacks fits on one screen, and so does an advisory. */
export interface Narrator {
  /** Returns whether the change was worth telling: a new list of ranks that merely wait is not. */
  tellFinding(finding: Finding): boolean;
  /** Returns the same: new figures in its words are not. */
  tellAdvisory(advisory: Advisory): boolean;
  tellNewWarnings(warnings: Warning[]): void;
  /** Also says so, once, if the job has gone unwatched for its stall limit, and takes that back if its ranks come. */
  tellWarnings(run: RunState): void;
  /** Once for each open finding whose ranks have them. Returns whether it told any. */
  tellStacks(run: RunState): boolean;
  tellEnd(run: RunState): void;
}

/** `inform` gets the lines that a healthy job has too, and `say` all others. */
export function createNarrator(say: (...lines: string[]) => void, inform = say): Narrator {
  const toldFindings = new Map<number, { gist: string; rows: number }>();
  const toldStacks = new Set<number>();
  const toldDifferences = new Set<string>();
  const comparedSteps = new WeakSet<StepState>();
  let toldWarnings = 0;
  let hasToldUnwatched = false;

  function tellNewWarnings(warnings: Warning[]): void {
    for (const { text } of warnings.slice(toldWarnings)) say(`warning: ${text}`);
    toldWarnings = warnings.length;
  }

  /** Only once every rank's library and settings have come, so that the rest is known. */
  function tellDifferences(step: StepState): void {
    const { size, reported } = step.ranks;
    const isKnown = reported.length >= size && sumOf(setupsOf(step), ({ ranks }) => ranks.length) >= size;
    if (step.outcome === null && !isKnown) return;
    comparedSteps.add(step);
    for (const { text } of setupDifferences(step)) {
      if (!toldDifferences.has(text)) inform(`note: ${text}`);
      toldDifferences.add(text);
    }
  }

  function tellWarnings(run: RunState): void {
    tellNewWarnings(run.warnings);
    for (const step of run.steps.values()) if (!comparedSteps.has(step)) tellDifferences(step);
    // A job that hangs unwatched never reaches its closing line, and silence would pass for health.
    const step = leadingStep(run);
    const sinceMs = (step.history[0]?.atMs ?? 0) + run.meta.stallAfterMs;
    const [own] = run.hosts;
    if ((own ? fromHostTime(own.clockMs) : 0) < sinceMs && !hasToldUnwatched) return;
    const isUnwatched = unwatchedSentence(step) !== undefined;
    if (hasToldUnwatched && !isUnwatched) say('the ranks have started, and all are watched');
    const isDue =
      isUnwatched &&
      !hasToldUnwatched &&
      toldWarnings === 0 &&
      !run.end &&
      verdictOf(run).tone === 'unwatched';
    if (isDue) say(verdictOf(run).sentence);
    hasToldUnwatched = isUnwatched && (hasToldUnwatched || isDue);
  }

  return {
    tellNewWarnings,
    tellWarnings,
    tellFinding(finding) {
      const standing = `${finding.status} ${finding.certainty} `;
      const gist = standing + JSON.stringify([finding.culprits, finding.summary]);
      const told = toldFindings.get(finding.id)?.gist;
      if (told === gist) return false;
      const lines = findingLines(finding, told?.startsWith(standing), FINDING_ROWS);
      toldFindings.set(finding.id, { gist, rows: countRows(lines) });
      say(...lines);
      return true;
    },
    tellAdvisory: createAdvisoryTeller(say),
    tellStacks(run) {
      const hasStack =
        ({ step }: Finding) =>
        (rank: number): boolean => {
          const own = run.steps.get(step);
          return own !== undefined && currentStack(own, rank) !== undefined;
        };
      const finding = run.findings.find(
        (each) => isOpen(each) && !toldStacks.has(each.id) && someRank(each.culprits, hasStack(each)),
      );
      const step = run.steps.get(finding?.step ?? '');
      if (!finding || !step) return false;
      toldStacks.add(finding.id);
      const named = new RankSet([...finding.culprits, ...finding.waiting]);
      const stacks = [...step.stacks.keys()]
        .filter((rank) => named.has(rank))
        .toSorted((a, b) => a - b)
        .flatMap((rank) => currentStack(step, rank) ?? []);
      const room = SCREEN_ROWS - (toldFindings.get(finding.id)?.rows ?? FINDING_ROWS);
      say(...findingStackLines(finding, stacks, run.meta.codeRule, room));
      return true;
    },
    tellEnd(run) {
      tellWarnings(run);
      const coverage = unwatchedSentence(leadingStep(run)) ?? '';
      const kinds = [...new Set(run.findings.filter(isOpen).map(({ kind }) => kind))];
      // The time of a job that hung is mostly that of its hang.
      const time = kinds.length === 0 && closingTimeLine(run);
      if (time) inform(time);
      const verdict = verdictOf(run);
      (verdict.tone === 'healthy' ? inform : say)(
        `run ${run.meta.id}: ${kinds.length > 0 ? `${run.end?.outcome}, with ${kinds.join(' and ')} open. ${coverage}`.trim() : verdict.sentence}`,
      );
    },
  };
}
