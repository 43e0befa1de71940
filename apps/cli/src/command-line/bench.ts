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
import { Argument, Option, type Command } from 'commander';
import {
  addHostOptions,
  addSlurmOptions,
  count,
  example,
  hubOption,
  jsonOption,
  parsedBy,
  repeated,
  rshOption,
  stallDuration,
  lazily,
} from './options.ts';

const LIST = benchmarkNames.map((name) => `  ${name.padEnd(14)}${benchmarks[name].about}`).join('\n');

export function addBench(program: Command): void {
  const bench = program.command('bench');
  addHostOptions(bench, "where to run (default: here; for mpi and both, an allocation's nodes)")
    .addOption(rshOption())
    .description('measure a fabric with the transport core, which needs no MPI, or with your MPI')
    .addArgument(new Argument('<name>', 'the benchmark').choices(benchmarkNames))
    .option('--np <ranks>', 'how many ranks (default: 2, or one a host)', count)
    .addOption(
      new Option(
        '--engine <engine>',
        'mpi builds with RANKWATCH_MPICC, or mpicc; both compares the two (default: core)',
      ).choices([...engines, 'both']),
    )
    .option('--mpi <installation>', "mpi: its folder, or its modules as 'module:gcc openmpi'")
    .addOption(
      new Option(
        '--transport <transport>',
        'one for all ranks, or inside+between hosts (default: shm+tcp; for mpi across hosts, auto)',
      ).choices(transportChoices),
    )
    .option('--provider <name>', "libfabric's provider, such as verbs, efa, cxi or tcp")
    .option('--device <name>', 'the network interface, or the libfabric domain')
    .option('--sizes <list>', 'such as 8,8K or 1:4M, which doubles', parsedBy(parseSizes))
    .option('--validate', 'check every byte, outside the timing')
    .option('--iterations <number>', "for each size (default: OSU's)", count)
    .option('--warmup <number>', "iterations that are not timed (default: OSU's)", count)
    .option('--window <number>', 'messages in flight at once (default: 64)', count)
    .option(
      '--compute <duration>',
      'collectives: compute for so long before each iteration',
      parsedBy(parseDuration),
    )
    .option('--sleep <duration>', 'collectives: the same, but asleep', parsedBy(parseDuration))
    .option('--no-pin', 'leave the ranks to the scheduler')
    .option('--eager-limit <size>', 'core: the largest message that goes in one piece', parsedBy(parseSize))
    .option('--rendezvous-above <size>', 'core: larger messages wait for their receive', parsedBy(parseSize))
    .option('--preconnect', 'core: connect every pair of ranks up front')
    .option('--thread-safe', 'core: take its lock in every call')
    .option('--no-single-copy', 'core: pass large messages through buffers in between')
    .option(
      '--timeout <duration>',
      'core: fail any wait this long (default: 2m; for pairs, 10s)',
      parsedBy(parseDuration),
    )
    .option(
      '--stall-after <duration>',
      'suspect a rank that completes nothing for this long (default: 30s)',
      stallDuration,
    )
    .option('--env <NAME=value>', 'a setting of UCX, libfabric or MPI; repeat for more', repeated)
    .addOption(new Option('--drill <name>', "core: give some ranks that drill's fault").choices(drillNames))
    .option(
      '--drill-above <size>',
      'where the size-boundary drill starts to lose messages (default: 8K)',
      parsedBy(parseSize),
    )
    .option('--share-hosts', 'run even where another benchmark runs')
    .option(
      '--max-latency <latency>',
      'pairs: fail the hosts of slower pairs, such as 2.5us',
      parsedBy(parseLatency),
    )
    .option('--min-bandwidth <rate>', 'pairs: the same, such as 11GB/s or 90Gb/s', parsedBy(parseBandwidth));
  addSlurmOptions(bench)
    .addOption(jsonOption())
    .option('--save <file>', 'write a recording, for `rankwatch open`')
    .addOption(hubOption())
    .addHelpText(
      'after',
      `\nBenchmarks:\n${LIST}\n${example('rankwatch bench latency --transport tcp --sizes 1:64K --validate', "rankwatch bench pairs --hosts 'n[01-16]' --max-latency 3us --provider verbs", 'rankwatch bench latency --engine both --hosts n01,n02')}`,
    )
    .action(lazily(() => import('../commands/bench.ts'), 'bench'));
}
