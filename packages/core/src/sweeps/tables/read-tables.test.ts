import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readTables, TableReader } from './read-tables.ts';

const sample = (name: string) => readFileSync(new URL(`samples/${name}.txt`, import.meta.url), 'utf8');
const latency = sample('osu_latency');
const eachLine = (change: (line: string) => string) => latency.replace(/^.+$/gm, change);

describe('OSU', () => {
  test.for([
    ['osu_latency', 'latency', 'us', 1, 1.19],
    ['osu_bw_validated', 'bandwidth', 'MB/s', 1, 3.19],
    ['osu_mbw_mr', 'message-rate', 'msg/s', 1, 1_879_736.24],
    ['osu_barrier', 'barrier', 'us', 0, 1.75],
  ] as const)('reads %s', ([name, benchmark, unit, sizeBytes, value]) => {
    const tables = readTables(sample(name));
    expect(tables).toMatchObject([{ benchmark, unit, warnings: [], wrongSizes: [] }]);
    expect(tables[0].rows[0]).toEqual({ sizeBytes, value });
  });

  test.for([
    ['CRLF and a byte-order mark', `\uFEFF${latency.trimStart().replaceAll('\n', '\r\n')}`],
    ["Slurm's prefixes and banners", `Job 7 starts\n${eachLine((line) => ` 0: ${line}\n 1: 3 4.50`)}====\n`],
    ["Open MPI's prefixes", eachLine((line) => `[1,0]<stdout>:${line}`)],
    [
      'log lines',
      eachLine((line) => `${line}\n[1700000000.1] [n1:42] UCX WARN 8 2.5\n2 more processes have sent help`),
    ],
    ["version 5's header", latency.replace(/# Datatype.*\n/, '').replace('Avg Latency(us)', 'Latency (us)')],
  ])('gives the same rows with %s', ([, text]) => {
    expect(readTables(text)).toMatchObject([{ rows: readTables(latency)[0].rows, warnings: [] }]);
  });

  test.for(['70000 17.50', '131072 17.5'])('leaves out "%s" after other output, and says so', (line) => {
    expect(readTables(`${latency}Done.\n${line}\n`)).toMatchObject([
      { rows: readTables(latency)[0].rows, warnings: [expect.stringContaining('is left out')] },
    ]);
  });

  test('reads on after other output where the sizes never doubled', () => {
    const [{ rows }] = readTables('# Size Latency (us)\n100 1.10\n300 1.20\nwarning\n500 1.30\n');
    expect(rows.map(({ sizeBytes }) => sizeBytes)).toEqual([100, 300, 500]);
  });

  test('reads several tables', () => {
    const names = readTables(latency + sample('osu_barrier') + latency).map(({ benchmark }) => benchmark);
    expect(names).toEqual(['latency', 'barrier', 'latency']);
  });

  test('gives no wrong number wherever the file is cut after its first row', () => {
    const whole = readTables(latency)[0].rows;
    for (let end = latency.indexOf('1.19') + 4; end < latency.length; end++) {
      const { rows } = readTables(latency.slice(0, end))[0];
      expect(rows).toEqual(whole.slice(0, Math.max(1, rows.length)));
    }
  });

  test('says why a row is left out, and where data was wrong', () => {
    expect(readTables(latency.replace('1.23', '1,23'))[0].warnings).toEqual([
      'line 6 has a decimal comma, and is left out',
    ]);
    expect(readTables(sample('osu_bw_validated').replace('Pass', 'Fail'))[0].wrongSizes).toEqual([1]);
  });
});

test('IMB has a table for each benchmark and number of ranks', () => {
  const text = `
# Benchmarking PingPong
# #processes = 2
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         0.31         0.00
         1024         1000         0.80      1280.00
# Benchmarking Allreduce
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            4         1000         1.00         3.00         2.00
            8 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over
# Benchmarking Barrier
# #processes = 4
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         1.10         1.30         1.20
`;
  expect(readTables(text)).toMatchObject([
    { benchmark: 'latency', ranks: 2, rows: [{ value: 0.31 }, { sizeBytes: 1024, value: 0.8 }] },
    {
      benchmark: 'allreduce',
      ranks: 4,
      rows: [{ value: 2 }],
      warnings: [expect.stringContaining('time-out')],
    },
    { benchmark: 'barrier', rows: [{ sizeBytes: 0, value: 1.2 }] },
  ]);
});

test('nccl-tests gives the out-of-place time, and its wrong counts', () => {
  const text = `
# Collective test starting: all_reduce_perf
#  Rank  0 Group  0 Pid   101 on n1 device  0
#  Rank  1 Group  0 Pid   102 on n1 device  1
#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)
           8             2     float     sum      -1    12.34    0.00    0.00      0    11.00    0.00    0.00      0
n1:101:101 [0] NCCL INFO Launch mode Parallel
   134217728      33554432     float     sum      -1    10234   13.11   13.11      3    10200   13.16   13.16      0
# Avg bus bandwidth    : 6.56
`;
  expect(readTables(text)).toMatchObject([
    {
      benchmark: 'allreduce',
      ranks: 2,
      rows: [
        { sizeBytes: 8, value: 12.34 },
        { sizeBytes: 134_217_728, value: 10_234 },
      ],
      wrongSizes: [134_217_728],
    },
  ]);
});

describe('output that comes in pieces', () => {
  const text = `${latency}16 1,5\n${sample('imb_multi_1')}${sample('nccl_all_types')}`.replaceAll(
    '\n',
    '\r\n',
  );

  test.for([1, 7, 1000])('of %d characters reads as a whole', (length) => {
    const reader = new TableReader();
    for (let at = 0; at < text.length; at += length) reader.write(text.slice(at, at + length));
    expect(reader.end()).toEqual(readTables(text));
  });

  test('has no log line taken for a row, however long', () => {
    const reader = new TableReader();
    for (const piece of [latency, '100 0.25\n200000 0.25 seconds\n', 'x1'.repeat(50_000), '\n'])
      reader.write(piece);
    expect(reader.end()).toMatchObject([{ rows: readTables(latency)[0].rows }]);
  });

  test('is kept only up to a limit', () => {
    expect(() => readTables(sample('osu_barrier').repeat(1001))).toThrow('more than 1,000 tables');
  });
});
