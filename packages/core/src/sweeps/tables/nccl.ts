import { countOf } from '../../formats/units.ts';
import { limits } from '../../model/limits.ts';
import { listOf, numberIn, slugOf, unless, wholeIn, type Dialect, type Header } from './dialect.ts';

const NAMES = new Map([
  ['all-reduce', 'allreduce'],
  ['allgather', 'all-gather'],
  ['broadcast', 'bcast'],
]);
/** A placement is named unless it fills hosts of this many GPUs. */
const USUAL_GPUS_A_HOST = 8;
/** The settings of the `nThread` line that change what is measured, with their defaults. */
const SETTINGS = { nThread: '1', nGpus: '1', 'agg iters': '1', graph: '0', unalign: '0' };

interface Heading {
  test: string;
  traits: string[];
  ranks: number | null;
  hosts: Set<string>;
  groups: number;
}

const blank = (test = ''): Heading => ({ test, traits: [], ranks: null, hosts: new Set(), groups: 1 });

/** `all_reduce_perf`, `all_reduce` and `allreduce` are one test. */
export function nameCollective(test: string): string {
  const slug = slugOf(test.replace(/_perf(?:_mpi)?$/, ''));
  return NAMES.get(slug) ?? slug;
}

/** nccl-tests. The value is the out-of-place time: its bandwidths round to 0.00 at small sizes. */
export function followNccl(): Dialect {
  let heading = blank();
  return {
    tool: 'nccl-tests',
    failedCheck: /^# (?:Out of bounds values|Bitwise mismatches) : \d+ FAILED/,
    hear(line) {
      const [, test] = /^# Collective test starting: (\w{1,100})/.exec(line) ?? [];
      if (test) heading = blank(test);
      if (line.startsWith('# nThread ')) heading = { ...blank(heading.test), traits: settingsIn(line) };
      const [, blocking] = /^# Blocking Enabled: (.*)/.exec(line) ?? [];
      if (blocking) heading.traits = [...new Set([...heading.traits, blockingOf(blocking)])];
      const [, rank, group = '0', host] =
        /^# Rank (\d{1,9}) (?:Group (\d{1,9}) )?Pid \d+(?: on (\S+))?/.exec(line) ?? [];
      if (rank) {
        heading.ranks = Math.max(heading.ranks ?? 0, Number(rank) + 1);
        heading.groups = Math.max(heading.groups, Number(group) + 1);
        if (host && heading.hosts.size < limits.hostsPerRun) heading.hosts.add(host);
      }
      if (test || line.startsWith('# Avg bus bandwidth')) return 'end';
      if (!/^# ?size count .*time algbw busbw/.test(line)) return undefined;
      const header = headerOf(line.replace(/^# ?/, '').split(' '), heading);
      heading = blank();
      return header;
    },
  };
}

const settingsIn = (line: string): string[] =>
  Object.entries(SETTINGS).map(([name, usual]) =>
    unless(usual, new RegExp(` ${name}:? (\\d{1,9})`).exec(line)?.[1], `${name} `),
  );

const blockingOf = (words: string): string =>
  words.includes('no barrier') ? 'blocking 2' : words.includes('outer') ? 'blocking 3' : 'blocking 1';

function headerOf(names: string[], { test, traits, ranks, hosts, groups }: Heading): Header {
  const figures = names.slice(names.findIndex((name) => name.endsWith('time')));
  const isUsualPlacement = hosts.size === 0 || hosts.size === Math.ceil((ranks ?? 0) / USUAL_GPUS_A_HOST);
  const variant = listOf(
    ...traits,
    figures[0] === 'cputime' && 'CPU time',
    groups > 1 && `${groups} groups`,
    !isUsualPlacement && countOf(hosts.size, 'host'),
  );
  return {
    test,
    benchmark: nameCollective(test || 'nccl'),
    variant,
    ranks,
    unit: 'us',
    read([size, count, type = '', ...words]) {
      // A test with no operation or root can leave those columns empty. A time under 10,000 has a decimal point.
      const operation = /^[a-z]{1,20}$/.test(words[0] ?? '') ? words.shift() : undefined;
      const root = names.includes('root') && /^-?\d{1,4}$/.test(words[0] ?? '') ? words.shift() : undefined;
      const [sizeBytes, value] = [wholeIn(size), numberIn(words[0])];
      const isRow = wholeIn(count) !== undefined && /^[a-z]\w{0,19}$/.test(type);
      if (!isRow || sizeBytes === undefined || value === undefined || numberIn(words[1]) === undefined)
        return [];
      const ofRow = listOf(
        unless('float', type),
        operation !== 'none' && unless('sum', operation),
        Number(root) > 0 && `root ${root}`,
        variant,
      );
      const isWrong = figures.some((name, index) => name === '#wrong' && (numberIn(words[index]) ?? 0) > 0);
      return [{ sizeBytes, value, variant: ofRow, isWrong }];
    },
  };
}
