/** Why a command did not get as far as running its ranks, which only its output says. */
import { truncate } from '../formats/text.ts';
import type { RunState } from '../state/run-state.ts';
import { leadingStep } from './steps.ts';
import { verdictOf } from './verdict.ts';

const MAX_LENGTH = 600;
const LAST_LINES = 3;
/** Open MPI puts each of its messages between two of these. */
const RULE = /^-{10,}$/;
/** What it prints after them: a count, or a line that starts with `[host:pid]`. */
const OPEN_MPI_TRAILER = /^(\[[^\]]+:\d+\] |\d+ total processes |\*\*\* )/;
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** Nothing for a run whose ranks came out of MPI_Init, or that printed nothing. */
export function launchFailureOf(run: RunState): string | undefined {
  const words = run.end?.outcome === 'failed' && lastWordsOf(run.output?.text ?? '');
  if (!words) return undefined;
  if (run.steps.size === 0) return `The job failed with exit status ${run.end?.exitCode}: ${words}`;
  const { ranks } = leadingStep(run);
  const isInInit = ranks.reported.every((rank) => ranks.call(rank)?.startsWith('MPI_Init'));
  return isInInit ? `${verdictOf(run).sentence} The job said: ${words}` : undefined;
}

/** Open MPI's first message, or else the last lines. */
export function lastWordsOf(output: string): string | undefined {
  const lines = output.split('\n').map((line) => line.trim().replace(/\s+/g, ' '));
  const rules = lines.flatMap((line, index) => (RULE.test(line) ? index : []));
  const worded = (from?: number, to?: number): string[] =>
    lines.slice(from, to).filter((line) => HAS_WORDS.test(line));
  const last = (some: string[]): string =>
    some
      .slice(-LAST_LINES)
      .map((line) => truncate(line, MAX_LENGTH / LAST_LINES))
      .join(' | ');
  // A site's banner may stand between such lines too, and then the cause comes after it.
  const after = worded(rules.at(-1)).filter((line) => !OPEN_MPI_TRAILER.test(line));
  const boxed = rules.length > 1 ? worded(rules[0], rules[1]).join(' ') : '';
  return last(after) || truncate(boxed, MAX_LENGTH) || last(worded()) || undefined;
}
