import {
  currentStack,
  isOpen,
  setupDifferences,
  stackLines,
  stacksView,
  unwatchedSentence,
  verdictOf,
  type Finding,
  type RunState,
  type Warning,
} from '@rankwatch/core';
import { findingLines } from '../output/finding-lines.ts';
import { say } from '../output/say.ts';

const MAX_STACK_LINES = 40;

/** Tells the terminal what the dashboard shows, each thing once. */
export interface Narrator {
  /** Returns whether the change was worth telling: a new list of ranks that merely wait is not. */
  tellFinding(finding: Finding): boolean;
  tellNewWarnings(warnings: Warning[]): void;
  /** Also says so, once, if the job has gone unwatched for its stall limit. */
  tellWarnings(run: RunState): void;
  /** Once for each open finding whose ranks have them. Returns whether it told any. */
  tellStacks(run: RunState): boolean;
  tellEnd(run: RunState): void;
}

export function createNarrator(): Narrator {
  const toldFindings = new Map<number, string>();
  const toldStacks = new Set<number>();
  const toldDifferences = new Set<string>();
  let toldWarnings = 0;
  let hasToldUnwatched = false;

  function tellNewWarnings(warnings: Warning[]): void {
    for (const { text } of warnings.slice(toldWarnings)) say(`warning: ${text}`);
    toldWarnings = warnings.length;
  }

  /** Only once every rank has told its own, so that the rest is known. */
  function tellDifferences(run: RunState): void {
    const isKnown =
      run.ranks.size > 0 &&
      Array.from({ length: run.ranks.size }, (_, rank) => run.ranks.setup(rank)).every(Boolean);
    if (!isKnown && !run.end) return;
    for (const { text } of setupDifferences(run)) {
      if (!toldDifferences.has(text)) say(`note: ${text}`);
      toldDifferences.add(text);
    }
  }

  function tellWarnings(run: RunState): void {
    tellNewWarnings(run.warnings);
    tellDifferences(run);
    // A job that hangs unwatched never reaches its closing line, and silence would pass for health.
    const isOverdue = (run.hosts[0]?.clockMs ?? 0) >= run.meta.stallAfterMs;
    if (hasToldUnwatched || !isOverdue || toldWarnings > 0 || run.end) return;
    const { tone, sentence } = verdictOf(run);
    hasToldUnwatched = tone === 'unwatched';
    if (hasToldUnwatched) say(sentence);
  }

  return {
    tellNewWarnings,
    tellWarnings,
    tellFinding(finding) {
      const gist = JSON.stringify([finding.status, finding.certainty, finding.culprits, finding.summary]);
      if (toldFindings.get(finding.id) === gist) return false;
      toldFindings.set(finding.id, gist);
      say(...findingLines(finding));
      return true;
    },
    tellStacks(run) {
      const finding = run.findings.find(
        (each) =>
          isOpen(each) && !toldStacks.has(each.id) && each.culprits.some((rank) => currentStack(run, rank)),
      );
      if (!finding) return false;
      toldStacks.add(finding.id);
      const lines = stackLines(
        stacksView(run, {
          ranks: [...finding.culprits, ...finding.waiting].filter((rank) => currentStack(run, rank)),
        }),
      );
      const rest = lines.length > MAX_STACK_LINES ? ['…'] : [];
      say(
        `stacks, with the ranks in each (finding ${finding.id}):`,
        ...[...lines.slice(0, MAX_STACK_LINES), ...rest].map((line) => `  ${line}`),
      );
      return true;
    },
    tellEnd(run) {
      tellWarnings(run);
      const coverage = unwatchedSentence(run) ?? '';
      const kinds = run.findings.filter(isOpen).map(({ kind }) => kind);
      say(
        `run ${run.meta.id}: ${kinds.length > 0 ? `${run.end?.outcome}, with ${kinds.join(' and ')} open. ${coverage}`.trim() : verdictOf(run).sentence}`,
      );
    },
  };
}
