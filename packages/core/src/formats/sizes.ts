/** Message sizes as people write them: `8`, `8K`, `4MiB`, and lists such as `0,8,1K:4M`. */
import { RankwatchError } from '../model/error.ts';

const UNITS = ['', 'K', 'M', 'G'];

/** `KB` and `MB` are refused: they mean 1,000 to some and 1,024 to others. */
export function parseSize(text: string): number {
  const [, digits, unit = ''] = /^(\d{1,12})\s*(?:B|([KMG])(?:IB)?)?$/.exec(text.trim().toUpperCase()) ?? [];
  if (digits === undefined) {
    throw new RankwatchError('usage', `"${text.trim()}" is not a size; write it as 8, 8K or 4MiB`);
  }
  return Number(digits) * 1024 ** UNITS.indexOf(unit);
}

/** A range doubles from its start, and always includes its end. */
export function parseSizes(text: string): number[] {
  return text.split(',').flatMap((item) => {
    const [from = 0, to = from, ...rest] = item.split(':').map(parseSize);
    if (rest.length > 0 || to < from) {
      throw new RankwatchError('usage', `"${item.trim()}" is not a range of sizes; write it as 1:4M`);
    }
    const sizes = [];
    for (let size = from; size < to; size = Math.max(1, 2 * size)) sizes.push(size);
    return [...sizes, to];
  });
}

export function formatSize(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => index === 0 || (bytes > 0 && bytes % 1024 ** index === 0));
  return `${bytes / 1024 ** power}${UNITS[power]}`;
}

/** What `parseSizes` reads back as the same list. */
export function formatSizes(sizes: readonly number[]): string {
  const runs: number[][] = [];
  for (const size of sizes) {
    const run = runs.at(-1);
    if (run && size === Math.max(1, 2 * (run.at(-1) ?? 0))) run.push(size);
    else runs.push([size]);
  }
  return runs
    .map((run) => run.map(formatSize))
    .map((run) => (run.length > 2 ? `${run[0]}:${run.at(-1)}` : run.join(',')))
    .join(',');
}
