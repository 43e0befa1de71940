/** A Python rank that is exiting on an uncaught exception has left the program's path, whatever the others then wait in. */
import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize, printable } from '../formats/text.ts';
import type { Evidence } from '../model/finding.ts';
import type { PythonException } from '../model/outside.ts';
import { frameLabel } from '../stacks/frames.ts';
import { placeOf } from '../stacks/place.ts';
import { latestTraits, ranksWhere } from '../state/step-state.ts';
import type { Observation } from './observation.ts';
import { agree, subject } from './phrases.ts';
import type { Explanation } from './rules/rule.ts';

const MAX_CITED = 4;
const FRAMES_CITED = 6;

/** The kinds in which a rank that has raised is to blame, even where it is with the majority. */
const MISMATCHES = new Set(['collective-mismatch', 'message-mismatch', 'message-missing', 'deadlock']);

interface Raised {
  rank: number;
  exception: PythonException;
}

/** Leads with the exception where it is the cause, and otherwise only cites it. */
export function withExceptions(observation: Observation, explanation: Explanation): Explanation {
  const raised = findRaised(observation);
  if (raised.length === 0) return explanation;
  const { kind, layer, culprits, summary, evidence } = explanation;
  const suspects = new Set(
    MISMATCHES.has(kind) ? culprits.concat(evidence.flatMap(({ ranks }) => ranks)) : culprits,
  );
  const blamed = layer === 'application' ? raised.filter(({ rank }) => suspects.has(rank)) : [];
  const [first] = blamed;
  if (!first) return { ...explanation, evidence: [...evidence, ...citeExceptions(raised)] };

  const what = describeRaise(observation, first);
  const alike = blamed.filter((each) => describeRaise(observation, each) === what).map(({ rank }) => rank);
  const who = subject(observation, alike);
  const lead = `${who} raised an uncaught ${what}`;
  const sequel = summary.startsWith(`${who} `)
    ? agree(alike, 'It', 'They') + summary.slice(who.length)
    : summary;
  const cited = citeExceptions(blamed.concat(raised.filter(({ rank }) => !suspects.has(rank))));
  const fix = `Fix the ${first.exception.type} that rank ${first.rank} raised.`;
  if (kind === 'rank-died')
    return {
      ...explanation,
      summary: `${lead}. ${sequel}`,
      evidence: [...cited, ...evidence],
      nextStep: fix,
    };
  return {
    ...explanation,
    culprits: MISMATCHES.has(kind) ? blamed.map(({ rank }) => rank) : culprits,
    summary: `${lead}, and ${agree(alike, 'is', 'are')} exiting. ${sequel}`,
    evidence: [...cited, ...evidence],
    nextStep: `${fix} ${adviceFor(observation, first.rank)}`,
  };
}

/** An exception is never taken back, so old tables count. */
function findRaised({ step }: Observation): Raised[] {
  return ranksWhere(step, ({ exception }) => exception !== undefined).flatMap((rank) => {
    const exception = latestTraits(step, rank)?.exception;
    return exception ? { rank, exception } : [];
  });
}

/** `KeyError in load (train.py:6)`, at the innermost frame of the program's own. */
function describeRaise({ step }: Observation, { exception: { type, frames } }: Raised): string {
  const frame = placeOf({ threads: [{ tid: 0, frames }] }, step.run.meta.codeRule)?.frame ?? frames[0];
  return frame ? `${type} in ${frameLabel(frame)}` : type;
}

/** mpi4py aborts only as the last thing before the exit, so it does not help a rank that is held up sooner. */
function adviceFor(observation: Observation, rank: number): string {
  return observation.hasFinalized(rank)
    ? 'Run the script with `python -m mpi4py`, so that an uncaught exception ends the whole job.'
    : 'Under `python -m mpi4py` an uncaught exception ends the whole job, once threads and exit handlers have finished. A sys.excepthook that calls Abort ends it at once.';
}

/** The message is the program's text and may hold anything, so it has a line of its own. */
function citeExceptions(raised: Raised[]): Evidence[] {
  const tracebackOf = ({ exception: { type, frames } }: Raised): string =>
    `${type}${frames.length > 0 ? ' in ' : ''}${frames.slice(0, FRAMES_CITED).map(frameLabel).join(', from ')}`;
  return [...groupBy(raised, tracebackOf)].slice(0, MAX_CITED).flatMap(([traceback, alike]) => {
    const ranks = sortRanks(alike.map(({ rank }) => rank));
    const cited: Evidence[] = [{ text: `${capitalize(nameRanks(ranks))} raised ${traceback}.`, ranks }];
    const { rank, exception } = alike.find((each) => each.exception.message) ?? {};
    if (rank === undefined || !exception?.message) return cited;
    const text = `Rank ${rank}'s exception: ${exception.type}: ${printable(exception.message.replaceAll('\n', ' | '))}`;
    return [...cited, { text, ranks: [rank], quotesOutput: true }];
  });
}
