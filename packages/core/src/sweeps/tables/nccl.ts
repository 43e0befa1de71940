import { numberIn, slugOf, wholeIn, type Dialect } from './dialect.ts';

const NAMES = new Map([
  ['all-reduce', 'allreduce'],
  ['broadcast', 'bcast'],
]);

/** nccl-tests. The value is the out-of-place time: its bandwidths round to 0.00 at small sizes. */
export const nccl: Dialect = {
  tool: 'nccl-tests',
  headingOf(line, { ranks }) {
    const [, test] = /^# Collective test starting: (\w{1,100})/.exec(line) ?? [];
    const [, rank] = /^# Rank (\d+) .*Pid/.exec(line) ?? [];
    if (test) return { test, variant: '', ranks: null };
    return rank ? { ranks: rank === '0' ? 1 : Math.max(ranks ?? 0, Number(rank) + 1) } : undefined;
  },
  columnsOf(line, { test }) {
    if (!/^# ?size count .*time algbw busbw/.test(line)) return undefined;
    const names = line.replace(/^# ?/, '').split(' ');
    const figures = names.slice(names.findIndex((name) => name.endsWith('time')));
    const slug = slugOf(test.replace(/_perf$/, '') || 'nccl');
    return {
      benchmark: NAMES.get(slug) ?? slug,
      unit: 'us',
      read(words) {
        // A test with no operation or root leaves those columns empty, so the figures start before the first two bandwidths.
        const isBandwidth = (index: number): boolean => /^\d+\.\d\d$/.test(words[index] ?? '');
        const usual = names.length - figures.length;
        const at =
          [usual, usual - 1, usual - 2].find(
            (index) => index >= 3 && isBandwidth(index + 1) && isBandwidth(index + 2),
          ) ?? usual;
        const [sizeBytes, value] = [wholeIn(words[0]), numberIn(words[at])];
        if (
          sizeBytes === undefined ||
          value === undefined ||
          wholeIn(words[1]) === undefined ||
          numberIn(words[at + 1]) === undefined
        )
          return undefined;
        return {
          sizeBytes,
          value,
          isWrong: figures.some((name, index) => name === '#wrong' && (numberIn(words[at + index]) ?? 0) > 0),
        };
      },
    };
  },
};
