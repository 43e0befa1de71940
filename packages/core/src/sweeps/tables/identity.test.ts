/** Which tables are one test. One with its tool's defaults has the name that release 0.1 gave it, so its history goes on. */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { importedTablesOf } from '../imported-file.ts';
import { withGivenNames } from './given-names.ts';
import { readTables } from './read-tables.ts';
import { nameTable, seriesOf } from './series.ts';

const sample = (name: string) => readFileSync(new URL(`samples/${name}.txt`, import.meta.url), 'utf8');
const namesIn = (text: string) => readTables(text).map(nameTable);
const figuresIn = (text: string) =>
  readTables(text).map((table) => [nameTable(table), table.unit, ...table.rows.map(({ value }) => value)]);

describe('OSU', () => {
  const osu = (title: string, ...lines: string[]) =>
    [`# OSU ${title}`, ...lines.map((line) => `# ${line}`), '# Size Latency (us)', '8 1.50', ''].join('\n');
  const oneSided = (title: string, window: string, sync: string) =>
    osu(`MPI_${title} Test v7.5`, `Window creation: MPI_Win_${window}`, `Synchronization: MPI_Win_${sync}`);

  test.for([
    [osu('MPI Latency Test v7.5', 'Datatype: MPI_CHAR.'), 'latency'],
    [osu('MPI Allreduce Latency Test v7.5', 'Datatype: MPI_INT.'), 'allreduce'],
    [osu('MPI Allreduce Latency Test v7.4', 'Datatype: MPI_CHAR.'), 'allreduce'],
    [osu('MPI Allreduce Latency Test v5.6.3'), 'allreduce'],
    [oneSided('Put Latency', 'allocate', 'flush'), 'put-latency'],
    [oneSided('Get_accumulate latency', 'create', 'lock/unlock'), 'get-accumulate-latency'],
    [
      oneSided('Put Bi-directional Bandwidth', 'allocate', 'post/start/complete/wait'),
      'put-bi-directional-bandwidth',
    ],
    [osu('MPI Latency Test v7.5[n1:42] UCX WARN a log line'), 'latency'],
    [sample('osu_mbw_mr'), 'message-rate, 2 ranks'],
    [
      sample('osu_latency_mt').replace('Receiver threads: 1', 'Receiver threads: 2'),
      'multi-threaded-latency',
    ],
  ] as const)('leaves the defaults of test %# unnamed', ([text, name]) =>
    expect(namesIn(text)).toEqual([name]),
  );

  test.for([
    [osu('MPI Latency Test v7.5', 'Datatype: MPI_INT.'), 'latency, MPI_INT'],
    [osu('MPI-ROCM Allreduce Latency Test v7.5'), 'allreduce, ROCM'],
    [oneSided('Put Latency', 'allocate', 'lock/unlock'), 'put-latency, MPI_Win_lock/unlock'],
    [sample('osu_put_fence'), 'put-latency, MPI_Win_create, MPI_Win_fence'],
    [
      osu('MPI_Get-CUDA latency Test v7.5', 'Rank 0 Memory on HOST (H) and Rank 1 Memory on MANAGED (M)'),
      'get-cuda-latency, buffers H to M',
    ],
    [
      sample('osu_mbw_mr').replace('pairs: 1', 'pairs: 4').replace('size: 64', 'size: 8'),
      'message-rate, window 8, 8 ranks',
    ],
    [sample('osu_latency_mt'), 'multi-threaded-latency, receivers 1'],
    [osu('MPI Latency Test v7.5').replace('(us)', '(us) Transmit Size'), 'latency, derived datatype'],
  ] as const)('names what is particular to test %#', ([text, name]) => expect(namesIn(text)).toEqual([name]));

  test('tells buffers and datatypes apart, wherever it names them', () => {
    expect(figuresIn(sample('osu_host_then_device'))).toEqual([
      ['latency', 'us', 0.25],
      ['latency, CUDA, buffers D to D', 'us', 9.5],
    ]);
    expect(namesIn(sample('osu_all_types'))).toEqual([
      'allreduce, MPI_SIGNED_CHAR',
      'allreduce',
      'allreduce, MPI_FLOAT',
      'allreduce, MPI_DOUBLE',
    ]);
    expect(figuresIn(`${osu('MPI Latency Test v7.2')}# Datatype: MPI_INT.\n8 2.50\n`)).toEqual([
      ['latency', 'us', 1.5],
      ['latency, MPI_INT', 'us', 2.5],
    ]);
  });

  test('gives another name to a quantity other than the one that was stored before', () => {
    expect(figuresIn(sample('osu_iallreduce') + sample('osu_ibarrier') + sample('osu_mbw_norate'))).toEqual([
      ['non-blocking-allreduce-latency, pure communication', 'us', 7062.8, 7499.47],
      ['non-blocking-barrier-latency, pure communication', 'us', 11.59],
      ['multiple-bandwidth, 2 ranks', 'MB/s', 0.11, 6.62, 13.09, 26.72],
    ]);
  });

  test('has a table for each window size of -V', () => {
    const tables = figuresIn(sample('osu_mbw_mr_varied'));
    const windows = [1, 2, 4, 8, 16, 32, 64, 128].map((size) => (size === 64 ? '' : `window ${size}, `));
    expect(tables.map(([name]) => name)).toEqual(
      ['multiple-bandwidth', 'message-rate'].flatMap((name) =>
        windows.map((each) => `${name}, ${each}2 ranks`),
      ),
    );
    expect(tables[0]).toEqual(['multiple-bandwidth, window 1, 2 ranks', 'MB/s', 0, 0.33, 5.44, 9.14]);
    expect(tables[14]).toEqual([
      'message-rate, 2 ranks',
      'msg/s',
      3_674_549.72,
      5_552_133.67,
      5_371_019.98,
      5_347_638.27,
    ]);
  });
});

describe('IMB', () => {
  const imb = (options: string, name: string, heading = '#processes = 2', part = 'MPI-1') => `
#    Intel(R) MPI Benchmarks 2021.10, ${part} part
# Calling sequence was:

# IMB ${name} ${options}

# Minimum message length in bytes:   0
# MPI_Datatype                   :   ${options.includes('-data_type') ? 'MPI_INT' : 'MPI_BYTE'}
# MPI_Datatype for reductions    :   ${options.includes('-red_data_type') ? 'MPI_DOUBLE' : 'MPI_FLOAT'}
# MPI_Op                         :   MPI_SUM
# Benchmarking ${name}
# ${heading}
       #bytes #repetitions      t[usec]   Mbytes/sec
            4            2         1.72         2.33
`;
  const GROUPS = '( 2 groups of 2 processes each running simultaneous )';

  test.for([
    ['latency, 2 ranks', imb('-iter 5 -root_shift on -red_data_type double', 'PingPong')],
    ['allreduce, 2 ranks', imb('-data_type int -sync 1 -root_shift on', 'Allreduce')],
    ['multi-pingpong, 2 groups, 4 ranks', imb('-multi 0', 'Multi-PingPong', GROUPS)],
    ['unidir-put, AGGREGATE, 2 ranks', imb('', 'Unidir_put', '#processes = 2\n#    MODE: AGGREGATE')],
    // These had the name of another test.
    [
      'multi-unidir-put, 2 groups, AGGREGATE, 4 ranks',
      imb('', 'Multi-Unidir_put', `${GROUPS}\n# MODE: AGGREGATE`),
    ],
    ['latency, IMB-P2P, 2 ranks', imb('', 'PingPong', '#processes = 2', 'IMB-P2P')],
    ['pingpongmt, threads 4, 2 ranks', imb('', 'PingPongMT', '#processes = 2 (threads: 4)')],
    ['allreduce, MPI_DOUBLE, 2 ranks', imb('-red_data_type double', 'Allreduce')],
    ['bcast, MPI_INT, -root_shift on, 2 ranks', imb('-data_type int -root_shift 1', 'Bcast')],
    [
      'latency, -mem_alloc_type device, -off_cache -1, 2 ranks',
      imb('-off_cache\n#   -1 -mem_alloc_type device', 'PingPong'),
    ],
  ] as const)('names %s', ([name, text]) => expect(namesIn(text)).toEqual([name]));

  test('has a table for each group of -multi 1', () => {
    expect(figuresIn(sample('imb_multi_1'))).toEqual([
      ['multi-pingpong, 2 groups, group 0, 4 ranks', 'us', 4.61, 5282.75, 5.02],
      ['multi-pingpong, 2 groups, group 1, 4 ranks', 'us', 3.23, 10_012.72, 176.46],
    ]);
  });
});

const HEADER = '# size count type redop root time algbw busbw #wrong time algbw busbw #wrong';
const ROW = '8 2 float sum -1 12.34 0.00 0.00 0 11.00 0.00 0.00 0';
const SETTINGS =
  'nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor) warmup iters: 5 iters: 20 agg iters: 1 validation: 1 graph: 0';

function nccl({
  title = 'all_reduce_perf',
  settings = SETTINGS,
  hosts = 'aa',
  header = HEADER,
  row = ROW,
} = {}) {
  const ranks = hosts
    .split('')
    .map((host, rank) => `#  Rank ${rank} Group 0 Pid 7 on ${host} device 0 [0x07] A100`);
  return [title && `# Collective test starting: ${title}`, `# ${settings}`, ...ranks, header, row, ''].join(
    '\n',
  );
}

describe('nccl-tests', () => {
  test.for([
    ['allreduce, 2 ranks', {}],
    ['allreduce, 16 ranks', { hosts: 'aaaaaaaabbbbbbbb' }],
    ['bcast, 2 ranks', { title: 'broadcast_perf', row: ROW.replace('sum -1', 'none 0') }],
    ['alltoall, 2 ranks', { title: 'alltoall_perf', row: ROW.replace('sum -1', '') }],
    // These had the name of another test.
    ['allreduce, 2 hosts, 2 ranks', { hosts: 'ab' }],
    ['allreduce, max, 2 ranks', { row: ROW.replace('sum', 'max') }],
    ['reduce, root 1, 2 ranks', { title: 'reduce_perf', row: ROW.replace('-1', '1') }],
    ['allreduce, CPU time, 2 ranks', { header: HEADER.replaceAll('time', 'cputime') }],
    [
      'allreduce, nGpus 2, graph 9, 2 ranks',
      { settings: SETTINGS.replace('Gpus 1', 'Gpus 2').replace('ph: 0', 'ph: 9') },
    ],
  ] as const)('names %s', ([name, parts]) => expect(figuresIn(nccl(parts))).toEqual([[name, 'us', 12.34]]));

  test('has a table for each type', () => {
    expect(figuresIn(sample('nccl_all_types'))).toEqual([
      ['allreduce, int8', 'us', 9000.5],
      ['allreduce', 'us', 3000.5],
      ['allreduce, double', 'us', 4000.5],
    ]);
  });

  test('reads a row however wide its figures are', () => {
    expect(figuresIn(sample('nccl_busbw_over_1000'))).toEqual([
      ['allreduce', 'us', 1400.25, 2000.5, 3900.75],
    ]);
    const row =
      '8 2 float sum 0 158070 12345 1e+06 0 1.2e+07 0.00 0.00 N/A\n16 4 float sum 0 1.2e+07 0.00 0.00 0';
    expect(figuresIn(nccl({ row }))).toEqual([['allreduce, 2 ranks', 'us', 158_070, 12_000_000]]);
  });
});

describe('a file that does not say which test it holds', () => {
  const old = nccl({ title: '' });
  const latency = (value: string) => `# OSU MPI Latency Test v7.5\n# Size Latency (us)\n8 ${value}\n`;
  const imported = (text: string, tests: string[] = [], areRepeats = false) =>
    importedTablesOf(withGivenNames(readTables(text), { tests, areRepeats })).map(({ series }) => [
      series.table,
      series.rows[0]?.value,
    ]);

  test.for([
    [old, 'the table at line 5 does not say which test it is; name it, as in --test all_reduce_perf'],
    [nccl() + old, 'the table at line 11 does not say which test it is'],
    ['# Size Latency (us)\n8 1.50\n', 'the table at line 1 does not say which test it is'],
    [`${latency('1.00')}# Size Bandwidth (MB/s)\n8 1.50\n`, 'the table at line 4 does not say'],
    ['#bytes #repetitions t[usec]\n8 10 1.50\n', 'the table at line 1 does not say'],
    [old + old, 'the 2 tables at lines 5, 11 do not say which tests they are'],
    [latency('1.00') + latency('2.00'), 'the 2 tables at lines 2, 5 do not say how their tests differ'],
  ] as const)('is refused: case %#', ([text, message]) => expect(() => imported(text)).toThrow(message));

  test('takes one name for each such table, and joins the history of files that do say', () => {
    expect(imported(old + nccl() + old, ['all_gather_perf', 'alltoall'])).toEqual(
      imported(nccl({ title: 'all_gather_perf' }) + nccl() + nccl({ title: 'alltoall_perf' })),
    );
    expect(imported('# Size Bandwidth (MB/s)\n8 1.50\n', ['osu_bw'])).toEqual([['bandwidth', 1.5]]);
    expect(imported(latency('1.00') + latency('2.00'), ['shm', 'ib'])).toEqual([
      ['latency, shm', 1],
      ['latency, ib', 2],
    ]);
    expect(() => imported(old + old, ['alltoall'])).toThrow('but --test gives 1 name');
  });

  test('has repeats only if its user says so, and then gives their median', () => {
    expect(imported(latency('1.00') + latency('2.00'), [], true)).toEqual([['latency', 1.5]]);
    expect(imported(old + old, ['alltoall'], true)).toEqual([['alltoall, 2 ranks', 12.34]]);
  });

  test("is named by a sweep's command, where no table takes the place of a missing one", () => {
    const names = (...trials: string[]) => seriesOf(trials.map(readTables)).map(({ table }) => table);
    expect(names(old)).toEqual(['nccl, 2 ranks']);
    expect(names(latency('1.00') + latency('2.00'), latency('2.00'))).toEqual([
      'latency (1 of 2)',
      'latency (2 of 2)',
      'latency',
    ]);
    expect(seriesOf([latency('1.00'), latency('2.00')].map(readTables))).toEqual([
      { table: 'latency', unit: 'us', rows: [{ sizeBytes: 8, value: 1.5, values: [1, 2] }] },
    ]);
  });
});

test.for([
  nccl({ row: `${ROW}\n# Out of bounds values : 2 FAILED` }),
  '# OSU MPI_Accumulate latency Test v7.5\n# Size Latency (us) Validation\n4 5.01 failed\n',
  `${sample('osu_put_fence')}FAILED: 1 of the 1 combinations of ops and datatypes tested failed.\n`,
  `${sample('osu_latency')}DATA VALIDATION ERROR: osu_latency exited with status 1 on message size 8.\n`,
  '# Benchmarking PingPong\n#bytes #repetitions t[usec] defects\n8 10 1.50 1.00\n',
])('a failed check of the data is seen: case %#', (text) => {
  expect(readTables(text)).toMatchObject([{ hasWrongData: true }]);
});
