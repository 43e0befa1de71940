import { findHostProblems, findHostWarnings } from '../bench/acceptance.ts';
import { missedDrillSentence } from '../bench/drill-reach.ts';
import { benchOf, failedPairs, hostOfRank, progressOf, type BenchState } from '../bench/state.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { countOf, formatCount } from '../formats/units.ts';
import type { RunState } from '../state/run-state.ts';

/** Why the benchmark has failed, if it has. Once it is being stopped, ranks fail only because their peers go. */
export function benchFailureSentence(run: RunState): string | undefined {
  const bench = benchOf(run);
  if (!bench || run.endedBy !== null) return undefined;
  const [failure] = bench.failures;
  if (failure) {
    const message = failure.message.replace(/\.$/, '');
    if (failure.rank === null) return `${message}.`;
    const who = `Rank ${failure.rank} on ${hostOfRank(bench, failure.rank)}`;
    return failure.died ? `${who} ${message}.` : `${who} failed: ${message}.`;
  }
  const failed = failedPairs(bench);
  const [first] = failed;
  if (!first || failed.every(({ failedDirection }) => failedDirection))
    return bench.spec.benchmark === 'pairs' ? hostProblemSentence(bench) : undefined;
  const share = `${formatCount(failed.length)} of ${countOf(progressOf(bench).total, 'pair')} failed`;
  const common = [first.from, first.to].filter((rank) =>
    failed.every(({ from, to }) => rank === from || rank === to),
  );
  const [only] = common;
  return common.length === 1 && only !== undefined
    ? `${share}, all of them with rank ${only} on ${hostOfRank(bench, only)}: ${first.error}.`
    : `${share}. The first is ranks ${first.from} and ${first.to}: ${first.error}.`;
}

function hostProblemSentence(bench: BenchState): string | undefined {
  const problems = findHostProblems(bench);
  const first = problems.find(({ kind }) => kind === 'unreachable') ?? problems[0];
  const hosts = formatHostlist(problems.map(({ host }) => host));
  return first && `${hosts} did not pass. ${first.host}: ${first.text}.`;
}

/** How far a benchmark that has not failed has got. */
export function benchProgressSentence(run: RunState, bench: BenchState): string {
  const { done, total } = progressOf(bench);
  const all = countOf(total, bench.spec.benchmark === 'pairs' ? 'pair' : 'size');
  if (run.endedBy !== null) return `Stopped after ${formatCount(done)} of ${all}.`;
  if (run.end === null) return `Running, with no finding: ${formatCount(done)} of ${all} measured.`;
  const measured = total === 1 && bench.spec.benchmark !== 'pairs' ? '' : `: ${all} measured`;
  const missed =
    run.advisories.length === 0 && run.findings.length === 0 ? missedDrillSentence(bench.spec) : undefined;
  const warned = findHostWarnings(bench).map(({ host }) => host);
  return [
    `Finished with no finding${measured}${bench.spec.validate ? ', and every byte checked' : ''}.`,
    missed,
    warned.length > 0 && `There is a warning for ${formatHostlist(warned)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
