import { percentile } from '../../statistics/summary.ts';
import { numberIn, slugOf, wholeIn, type Dialect } from './dialect.ts';

const NAMES = new Map([
  ['pingpong', 'latency'],
  ['uniband', 'bandwidth'],
  ['biband', 'bibandwidth'],
]);
/** In order of preference. A time needs no guess at what a megabyte is. */
const VALUES = ['t_avg[usec]', 't[usec]', 't_pure[usec]', 'Mbytes/sec'];
const MEBI_PER_MEGA = 2 ** 20 / 1e6;

/** Intel MPI Benchmarks. */
export const imb: Dialect = {
  tool: 'IMB',
  headingOf(line) {
    const [, test] = /^# Benchmarking (\S{1,100})/.exec(line) ?? [];
    const [, ranks] = /^# #processes = (\d+)/.exec(line) ?? [];
    const [, groups, each] = /^# \( (\d+) groups of (\d+) processes/.exec(line) ?? [];
    const [, variant] = /^# MODE: (\S{1,40})/.exec(line) ?? [];
    if (test) return { test, variant: '', ranks: null };
    if (groups) return { ranks: Number(groups) * Number(each), variant: `${groups} groups` };
    return ranks ? { ranks: Number(ranks) } : variant ? { variant } : undefined;
  },
  columnsOf(line, { test }) {
    const names = line.split(' ');
    const column = names.indexOf(VALUES.find((name) => names.includes(name)) ?? '');
    if (!names.includes('#repetitions') || column === -1) return undefined;
    const isRate = names[column] === 'Mbytes/sec';
    const megabytes: number[] = [];
    return {
      benchmark: NAMES.get(slugOf(test)) ?? slugOf(test),
      unit: isRate ? 'MB/s' : 'us',
      read(words) {
        const cell = (name: string): string | undefined => words[names.indexOf(name)];
        const sizeBytes = names.includes('#bytes') ? wholeIn(cell('#bytes')) : 0;
        const value = words[column]?.includes('.') ? numberIn(words[column]) : undefined;
        if (sizeBytes === undefined || value === undefined || wholeIn(cell('#repetitions')) === undefined)
          return undefined;
        const messages = numberIn(cell('Msg/sec')) ?? 0;
        if (isRate && value >= 10 && messages >= 100) megabytes.push((sizeBytes * messages) / value / 1e6);
        return { sizeBytes, value, isWrong: (numberIn(cell('defects')) ?? 0) > 0 };
      },
      // Older versions' megabyte is 2^20 bytes, which only the message rate beside it gives away.
      finish: (rows) =>
        percentile(megabytes, 50) > (1 + MEBI_PER_MEGA) / 2
          ? rows.map((row) => ({ ...row, value: row.value * MEBI_PER_MEGA }))
          : rows,
    };
  },
};
