import {
  decimalIn,
  listOf,
  numberIn,
  slugOf,
  unless,
  wholeIn,
  type Dialect,
  type Header,
} from './dialect.ts';

const NAMES = new Map([
  ['pingpong', 'latency'],
  ['uniband', 'bandwidth'],
  ['biband', 'bibandwidth'],
]);
/** In order of preference. A time needs no guess at what a megabyte is. */
const VALUES = ['t_avg[usec]', 't[usec]', 't_pure[usec]', 'Mbytes/sec'];
const MEBI_PER_MEGA = 2 ** 20 / 1e6;
const LONGEST_CALL = 4096;

const COLLECTIVE = /all|bcast|gather|scatter|reduce|barrier/i;
/** The options that change what is measured: the default of each, and the tests that heed it. */
const OPTIONS: [name: string, usual: string, tests: RegExp][] = [
  ['mem_alloc_type', 'cpu', /^/],
  ['off_cache', '', /^/],
  ['map', '', /^/],
  ['contig_type', 'base', /^/],
  ['window_size', '256', /(?:uni|bi)band/i],
  ['root_shift', 'off', /(?:^|-)i?(?:bcast|gatherv?|scatterv?|reduce)(?:_pure)?$/i],
  ['sync', 'on', COLLECTIVE],
  ['imb_barrier', 'off', COLLECTIVE],
];

/** The lines that a program prints once. Each named group is a field of `Preamble`. */
const PREAMBLE = [
  /^# MPI_Datatype : (?<datatype>\w{1,40})/,
  /^# MPI_Datatype for reductions : (?<reducedType>\w{1,40})/,
  /^# MPI_Op : (?<operation>\w{1,40})/,
];
/** And those above each table. */
const HEADING = [
  /^# #processes = (?<processes>\d{1,9})(?: \(threads: (?<threads>\d{1,9}))?/,
  /^# \( (?<groups>\d{1,7}) groups of (?<processes>\d{1,7}) processes/,
  /^# MODE: (?<mode>\S{1,40})/,
];

type Preamble = Partial<Record<'part' | 'call' | 'datatype' | 'reducedType' | 'operation', string>>;
type Heading = Partial<Record<'test' | 'processes' | 'threads' | 'groups' | 'mode', string>>;

/** Intel MPI Benchmarks. */
export function followImb(): Dialect {
  let preamble: Preamble = {};
  let heading: Heading = {};
  let [isInCall, isUsed] = [false, false];
  return {
    tool: 'IMB',
    hear(line) {
      const [, part] = /^# Intel ?\(R\) MPI Benchmark.*, (.*)/.exec(line) ?? [];
      if (part) preamble = { part };
      // A long command line goes on over several lines.
      isInCall =
        line.startsWith('# Calling sequence') || (isInCall && !/^# (?:M[a-z]+ |MPI_|List )/.test(line));
      if (isInCall) preamble.call = `${preamble.call ?? ''}${line.slice(1)}`.slice(0, LONGEST_CALL);
      const [, test] = /^# Benchmarking (\S{1,100})/.exec(line) ?? [];
      if (test) [heading, isInCall, isUsed] = [{ test }, false, false];
      if (test || part || line.startsWith('# All processes entering')) return 'end';
      for (const fact of PREAMBLE) Object.assign(preamble, fact.exec(line)?.groups);
      const facts = HEADING.map((fact) => fact.exec(line)?.groups).find(Boolean);
      if (facts) [heading, isUsed] = [{ ...heading, ...facts }, false];

      const names = line.split(' ');
      const value = VALUES.find((name) => names.includes(name));
      if (!names.includes('#repetitions') || value === undefined) return undefined;
      if (isUsed) heading = {};
      isUsed = true;
      return headerOf(names, value, preamble, heading);
    },
  };
}

function variantOf(preamble: Preamble, { test = '', threads, groups, mode }: Heading): string {
  const { part = '', call = '', datatype, reducedType, operation } = preamble;
  const options = OPTIONS.filter(([, , tests]) => tests.test(test)).map(([name, usual]) => {
    const given = new RegExp(` -${name}[ =](\\S{1,20})`).exec(call)?.[1];
    const value = usual === 'on' || usual === 'off' ? given && switchOf(given) : given;
    return unless(usual, value, `-${name} `);
  });
  const types = /reduce|accumulate/i.test(test)
    ? [unless('MPI_FLOAT', reducedType), unless('MPI_SUM', operation)]
    : [!/barrier/i.test(test) && unless('MPI_BYTE', datatype)];
  return listOf(
    // IMB-MPI1 has tests of these names too.
    part.includes('P2P') && test.startsWith('Ping') && 'IMB-P2P',
    groups && `${groups} groups`,
    mode,
    unless('1', threads, 'threads '),
    ...types,
    ...options,
  );
}

const switchOf = (word: string): string => (/^(?:on|1|enable|yes|true)$/i.test(word) ? 'on' : 'off');

function headerOf(names: string[], valueName: string, preamble: Preamble, heading: Heading): Header {
  const { test = '', processes, groups } = heading;
  const variant = variantOf(preamble, heading);
  const isRate = valueName === 'Mbytes/sec';
  /** Above zero if most rows count a megabyte as 2^20 bytes. */
  let mebibyteLead = 0;
  return {
    test,
    benchmark: NAMES.get(slugOf(test)) ?? slugOf(test),
    variant,
    ranks: processes === undefined ? null : Number(processes) * Number(groups ?? 1),
    unit: isRate ? 'MB/s' : 'us',
    read(words) {
      const cell = (name: string): string | undefined => words[names.indexOf(name)];
      const [sizeBytes, group] = ['#bytes', 'Group'].map((name) =>
        names.includes(name) ? wholeIn(cell(name)) : 0,
      );
      const [value, repetitions] = [decimalIn(cell(valueName)), wholeIn(cell('#repetitions'))];
      if (sizeBytes === undefined || group === undefined || value === undefined || repetitions === undefined)
        return [];
      const messages = numberIn(cell('Msg/sec')) ?? 0;
      if (isRate && value >= 10 && messages >= 100)
        mebibyteLead += Math.sign((sizeBytes * messages) / value / 1e6 - (1 + MEBI_PER_MEGA) / 2);
      const isOfGroup = names.includes('Group') && (groups !== undefined || group > 0);
      const isWrong = (numberIn(cell('defects')) ?? 0) > 0;
      return [{ sizeBytes, value, variant: listOf(variant, isOfGroup && `group ${group}`), isWrong }];
    },
    // Older versions' megabyte is 2^20 bytes, which only the message rate beside it gives away.
    finish: (rows) =>
      mebibyteLead > 0 ? rows.map((row) => ({ ...row, value: row.value * MEBI_PER_MEGA })) : rows,
  };
}
