import { numberIn, slugOf, wholeIn, type Dialect } from './dialect.ts';

const NAMES: Record<string, string> = {
  latency: 'latency',
  bandwidth: 'bandwidth',
  'bi-directional-bandwidth': 'bibandwidth',
  'multiple-bandwidth-message-rate': 'message-rate',
  'barrier-latency': 'barrier',
  'broadcast-latency': 'bcast',
  'allreduce-latency': 'allreduce',
  'all-to-all-personalized-exchange-latency': 'alltoall',
};

/** OSU Micro-Benchmarks 5 to 7. The value is a table's first column, or its message rate. Its megabyte is 10^6 bytes. */
export const osu: Dialect = {
  tool: 'OSU',
  headingOf(line) {
    const [, test] = /^# OSU (?:MPI(?:-\w+)? ?)?(.{0,100}?)(?: Test)?(?: v[\d.]+\S*)?$/.exec(line) ?? [];
    if (test !== undefined) return { test: test.replace(/^_/, ''), variant: '', ranks: null };
    const [, variant] = /^# Datatype: (\w+)/.exec(line) ?? [];
    const [, pairs] = /^# \[ pairs: (\d+)/.exec(line) ?? [];
    return variant ? { variant } : pairs ? { ranks: 2 * Number(pairs) } : undefined;
  },
  columnsOf(line, { test }) {
    const hasSize = line.startsWith('# Size ');
    const units = line.match(/\(us\)|MB\/s|Messages\/s/g);
    if (!units || !(hasSize || /^# (Avg Latency|Overall) ?\(us\)/.test(line))) return undefined;
    const column = Math.max(0, units.indexOf('Messages/s'));
    const unit = column > 0 ? 'msg/s' : units[0] === '(us)' ? 'us' : 'MB/s';
    const slug = slugOf(test || (unit === 'us' ? 'latency' : unit === 'MB/s' ? 'bandwidth' : 'message-rate'));
    return {
      benchmark: Object.hasOwn(NAMES, slug) ? (NAMES[slug] ?? slug) : slug,
      unit,
      read(words) {
        const word = words[column + Number(hasSize)];
        const [sizeBytes, value] = [
          hasSize ? wholeIn(words[0]) : 0,
          word?.includes('.') ? numberIn(word) : undefined,
        ];
        return sizeBytes === undefined || value === undefined
          ? undefined
          : { sizeBytes, value, isWrong: words.includes('Fail') };
      },
    };
  },
};
