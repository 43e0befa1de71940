import { parseSizes } from '../../formats/sizes.ts';
import { formatCount } from '../../formats/units.ts';
import { benchmarks } from '../../bench/benchmarks.ts';
import { placeholdersOf } from '../plan.ts';
import type { Trials } from './trials.ts';

/** Halves the gap between the last size that was measured and the next, down to one byte. */
export async function narrowSize(trials: Trials): Promise<void> {
  const { sweep, smallest, failure, found } = trials;
  const usual = sweep.benchmark && benchmarks[sweep.benchmark].defaultSizes;
  const hasSizes = sweep.benchmark
    ? usual !== null && sweep.benchmark !== 'pairs'
    : placeholdersOf(sweep.command).includes('sizes');
  if (!hasSizes) return;
  const sizes = parseSizes(smallest['sizes'] ?? usual ?? '').toSorted((a, b) => a - b);
  const [table] = failure.tables.slice(-1);
  const firstWrong = table?.wrongSizes?.[0] ?? Infinity;
  let passes = table?.rows.findLast(({ sizeBytes }) => sizeBytes < firstWrong)?.sizeBytes;
  let fails = sizes.find((size) => size > (passes ?? -1));
  if (fails === undefined)
    return trials.conclude('size', 'Every size was measured, so it goes wrong at the end.');
  if (sizes.length > 1 && !(await trials.shrink({ sizes: String(fails) })))
    return trials.conclude(
      'size',
      `It got as far as ${formatCount(fails)} bytes, but that size does not fail alone.`,
    );

  const least = sweep.benchmark === 'allreduce' ? 4 : 1;
  if (passes === undefined && (fails <= least || (await trials.shrink({ sizes: String(least) })) !== false))
    return trials.conclude('size', 'It does not depend on the size: the smallest fails too.');
  passes ??= least;
  const earlierPasses: number[] = [];
  try {
    for (;;) {
      // An intermittent fault can let a size pass by luck, so the last one to pass is tried again.
      const isCheck: boolean = fails - passes === 1;
      if (isCheck && earlierPasses.length === 0) break;
      const size: number = Math.floor((passes + fails) / 2);
      const hasFailed = await trials.shrink({ sizes: String(size) });
      if (hasFailed === undefined || (isCheck && !hasFailed)) break;
      if (hasFailed) [fails, passes] = [size, isCheck ? (earlierPasses.pop() ?? least) : passes];
      else {
        earlierPasses.push(passes);
        passes = size;
      }
    }
  } finally {
    found.size = { passes, fails };
    trials.conclude(
      'size',
      `${formatCount(passes)} bytes passes, and ${formatCount(fails)} ${trials.failure.trial.outcome === 'hung' ? 'hangs' : 'fails'}.`,
    );
  }
}
