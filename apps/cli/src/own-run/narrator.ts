import {
  isOpen,
  unwatchedSentence,
  verdictOf,
  type Finding,
  type RunState,
  type Warning,
} from '@rankwatch/core';
import { findingLines } from '../output/finding-lines.ts';
import { say } from '../output/say.ts';

/** Tells the terminal what the dashboard shows, each thing once. */
export interface Narrator {
  /** Returns whether the change was worth telling: a new list of ranks that merely wait is not. */
  tellFinding(finding: Finding): boolean;
  tellNewWarnings(warnings: Warning[]): void;
  /** Also says so, once, if the job has gone unwatched for its stall limit. */
  tellWarnings(run: RunState): void;
  tellEnd(run: RunState): void;
}

export function createNarrator(): Narrator {
  const toldFindings = new Map<number, string>();
  let toldWarnings = 0;
  let hasToldUnwatched = false;

  function tellNewWarnings(warnings: Warning[]): void {
    for (const { text } of warnings.slice(toldWarnings)) say(`warning: ${text}`);
    toldWarnings = warnings.length;
  }

  function tellWarnings(run: RunState): void {
    tellNewWarnings(run.warnings);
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
