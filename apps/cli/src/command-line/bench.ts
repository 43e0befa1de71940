import {
  benchmarkNames,
  benchmarks,
  drillNames,
  engines,
  parseBandwidth,
  parseDuration,
  parseLatency,
  parseSize,
  parseSizes,
  transportChoices,
} from '@rankwatch/core';
import { Argument, Option } from 'commander';
import type { Command } from './command.ts';
import {
  addHostOptions,
  addSlurmOptions,
  count,
  hubOption,
  jsonOption,
  lazily,
  parsedBy,
  quietOption,
  repeated,
  rshOption,
  saveOption,
  stallDuration,
} from './options.ts';
import { INTERRUPTED, WRONG_USAGE } from './topics.ts';

export function addBench(program: Command): void {
  const bench = program.command('bench');
  addHostOptions(
    bench,
    "run on these hosts; without it, the core runs here, and MPI on a Slurm allocation's nodes",
  )
    .addOption(rshOption())
    .about(
      'measure the latency and bandwidth of a network',
      "By default it uses rankwatch's own transport, the core, which needs no MPI. Options marked core, mpi, pairs or collectives apply only there.",
    )
    .addArgument(new Argument('<name>', 'one of the benchmarks below').choices(benchmarkNames))
    .option('--np <ranks>', 'how many ranks (default: 2, or one for each host)', count)
    .addOption(
      new Option(
        '--engine <engine>',
        'measure with the core, with your MPI, or with both to compare them (default: core)',
      ).choices([...engines, 'both']),
    )
    .option('--mpi <installation>', "mpi: which MPI to use, as its folder or as `'module:gcc openmpi'`")
    .addOption(
      new Option(
        '--transport <transport>',
        'how messages travel; A+B uses A inside a host and B between hosts (default: shm+tcp, or auto for mpi across hosts)',
      ).choices(transportChoices),
    )
    .option('--provider <name>', "libfabric's provider, such as verbs, efa, cxi or tcp")
    .option('--device <name>', 'the network interface, or the libfabric domain')
    .option(
      '--sizes <list>',
      'the message sizes: a list such as 8,8K, or 1:4M for every doubling from 1 to 4M',
      parsedBy(parseSizes),
    )
    .option('--validate', 'check every byte that arrives; the check is not timed')
    .option(
      '--iterations <number>',
      'timed iterations for each size (default: as in the OSU benchmarks)',
      count,
    )
    .option('--warmup <number>', 'iterations that are not timed (default: as in the OSU benchmarks)', count)
    .option('--window <number>', 'messages in flight at once (default: 64)', count)
    .option(
      '--compute <duration>',
      'collectives: compute this long before each iteration',
      parsedBy(parseDuration),
    )
    .option(
      '--sleep <duration>',
      'collectives: sleep this long before each iteration',
      parsedBy(parseDuration),
    )
    .option('--no-pin', 'do not bind the ranks to processors')
    .option('--eager-limit <size>', 'core: the largest message that goes in one piece', parsedBy(parseSize))
    .option('--rendezvous-above <size>', 'core: larger messages wait for their receive', parsedBy(parseSize))
    .option('--preconnect', 'core: connect every pair of ranks up front')
    .option('--thread-safe', 'core: take a lock in every call, as a threaded library would')
    .option('--no-single-copy', 'core: copy large messages through intermediate buffers')
    .option(
      '--timeout <duration>',
      'core: fail a wait that lasts this long (default: 2m; for pairs, 10s)',
      parsedBy(parseDuration),
    )
    .option(
      '--stall-after <duration>',
      'suspect a rank that completes nothing for this long (default: 30s)',
      stallDuration,
    )
    .option('--env <NAME=value>', 'set a variable of UCX, libfabric or MPI; repeat for more', repeated)
    .addOption(new Option('--drill <name>', "core: give some ranks that drill's fault").choices(drillNames))
    .option(
      '--drill-above <size>',
      'the size above which the size-boundary drill loses messages (default: 8K)',
      parsedBy(parseSize),
    )
    .option('--share-hosts', 'run even on hosts where another benchmark is running')
    .option(
      '--max-latency <latency>',
      'pairs: fail the hosts of pairs with a higher latency, such as 2.5us',
      parsedBy(parseLatency),
    )
    .option(
      '--min-bandwidth <rate>',
      'pairs: fail the hosts of pairs with less bandwidth, such as 11GB/s or 90Gb/s',
      parsedBy(parseBandwidth),
    );
  addSlurmOptions(bench)
    .addOption(jsonOption())
    .addOption(quietOption())
    .addOption(saveOption())
    .addOption(hubOption())
    .list(
      'Benchmarks',
      benchmarkNames.map((name) => [name, benchmarks[name].about]),
    )
    .exits(
      ['0', 'every row was measured'],
      ['1', 'a rank, a pair or a host failed, somebody stopped the run, or a host is busy'],
      WRONG_USAGE,
      INTERRUPTED,
    )
    .example(
      'rankwatch bench latency --transport tcp --sizes 1:64K --validate',
      "rankwatch bench pairs --hosts 'n[01-16]' --max-latency 3us --provider verbs",
      'rankwatch bench latency --engine both --hosts n01,n02',
    )
    .action(lazily(() => import('../commands/bench.ts'), 'bench'));
}
