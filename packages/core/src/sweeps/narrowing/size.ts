import { parseSizes } from '../../formats/sizes.ts';
import { formatCount } from '../../formats/units.ts';
import { benchmarks } from '../../bench/benchmarks.ts';
import { placeholdersOf } from '../plan.ts';
import { hasRanks, type TrialResult, type Trials } from './trials.ts';

/** Halves the gap between the last size that was measured and the next, down to one byte. */
export async function narrowSize(trials: Trials): Promise<void> {
  const { sweep, smallest, failure } = trials;
  const usual = sweep.benchmark && benchmarks[sweep.benchmark].defaultSizes;
  const hasSizes = sweep.benchmark
    ? usual !== null && sweep.benchmark !== 'pairs'
    : placeholdersOf(sweep.command).includes('sizes');
  if (!hasSizes) return;
  const conclude = (text: string, passes?: TrialResult): void =>
    void trials.conclude('size', text, { fails: trials.failure, passes });
  const sizes = parseSizes(smallest['sizes'] ?? usual ?? '').toSorted((a, b) => a - b);
  const [table] = failure.tables.slice(-1);
  const firstWrong = table?.wrongSizes?.[0] ?? Infinity;
  const passes = table?.rows.findLast(({ sizeBytes }) => sizeBytes < firstWrong)?.sizeBytes;
  const fails = sizes.find((size) => size > (passes ?? -1));
  if (fails === undefined) return conclude('Every size was measured, so it goes wrong at the end.');
  if (sizes.length > 1) {
    const alone = await trials.shrink({ sizes: String(fails) });
    // A pass by luck would end the search here, so it is tried again.
    const { answer, result } = alone.answer === 'passes' ? await trials.shrink(alone.values) : alone;
    const lead = `It got as far as ${formatCount(fails)} bytes, but that size`;
    if (answer === 'passes') return conclude(`${lead} does not fail alone.`, result);
    if (answer === 'unknown') return conclude(`${lead} could not be run alone.`);
  }
  const least = sweep.benchmark === 'allreduce' ? 4 : 1;
  if (passes !== undefined) return halve(trials, { passes, fails });

  const smallestSize = fails <= least ? undefined : await trials.shrink({ sizes: String(least) });
  if (smallestSize?.answer === 'passes') return halve(trials, { passes: least, fails }, smallestSize.result);
  conclude(
    smallestSize?.answer === 'unknown'
      ? `It fails at ${formatCount(fails)} bytes, and no smaller size could be run.`
      : hasRanks(trials.failure)
        ? 'It does not depend on the size: the smallest fails too.'
        : 'The smallest size fails too, but no rank was seen, so it may have failed before it sent anything.',
  );
}

async function halve(
  trials: Trials,
  start: { passes: number; fails: number },
  result?: TrialResult,
): Promise<void> {
  let { fails } = start;
  const first = { size: start.passes, result };
  const later: (typeof first)[] = [];
  try {
    for (;;) {
      const passes = (later.at(-1) ?? first).size;
      // An intermittent fault can let a size pass by luck, so the last one to pass is tried again.
      const isCheck = fails - passes === 1;
      if (isCheck && later.length === 0) break;
      const size = Math.floor((passes + fails) / 2);
      const tested = await trials.shrink({ sizes: String(size) });
      if (tested.answer === 'fails') {
        fails = size;
        if (isCheck) later.pop();
      } else if (tested.answer === 'unknown' || isCheck) break;
      else later.push({ size, result: tested.result });
    }
  } finally {
    const passing = later.at(-1) ?? first;
    const { failure, found } = trials;
    found.size = { passes: passing.size, fails };
    trials.conclude(
      'size',
      `${formatCount(passing.size)} bytes passes, and ${formatCount(fails)} ${failure.trial.outcome === 'hung' ? 'hangs' : 'fails'}.`,
      { fails: failure, passes: passing.result },
    );
  }
}
