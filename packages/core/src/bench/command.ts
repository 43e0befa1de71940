import { formatSize, formatSizes } from '../formats/sizes.ts';
import { optionWords } from '../formats/text.ts';
import type { DrillName } from './benchmarks.ts';
import { DRILL_STALL_MS, drillRequest } from './drills.ts';
import { completeSpec, usualTransport, type BenchSpec } from './spec.ts';

/** The `rankwatch bench` command that asks for this spec, with nothing in it that is the default. Slurm may have yet to name the hosts. */
export function benchCommand(
  spec: BenchSpec,
  hostCount = spec.hosts.length,
  comparesEngines = false,
): string[] {
  if (spec.drill !== null && isWholeDrill(spec, spec.drill)) {
    const stall = spec.stallAfterMs !== DRILL_STALL_MS && `${spec.stallAfterMs / 1000}s`;
    return ['rankwatch', 'drill', spec.drill, ...optionWords({ '--stall-after': stall })];
  }
  const usual = completeSpec({ benchmark: spec.benchmark });
  const isDefaultSizes = formatSizes(spec.sizes) === formatSizes(usual.sizes);
  const words = optionWords({
    '--np': spec.np !== Math.max(usual.np, spec.hosts.length) && spec.np,
    '--hosts': spec.hosts.length > 0 && spec.hosts.join(','),
    '--engine': comparesEngines ? 'both' : spec.engine !== usual.engine && spec.engine,
    '--mpi': spec.mpi,
    '--transport':
      (spec.provider !== null || spec.transport !== usualTransport(spec, hostCount)) && spec.transport,
    '--provider': spec.provider,
    '--device': spec.device,
    '--sizes': !isDefaultSizes && formatSizes(spec.sizes),
    '--iterations': spec.iterations,
    '--warmup': spec.warmup,
    '--window': spec.window !== usual.window && spec.window,
    '--validate': spec.validate,
    '--compute': spec.computeMs !== null && `${spec.computeMs}ms`,
    '--sleep': spec.sleepMs !== null && `${spec.sleepMs}ms`,
    '--no-pin': !spec.pin,
    '--eager-limit': spec.eagerLimit !== null && formatSize(spec.eagerLimit),
    '--rendezvous-above': spec.rendezvousAbove !== null && formatSize(spec.rendezvousAbove),
    '--preconnect': spec.preconnect,
    '--thread-safe': spec.threadSafe,
    '--no-single-copy': !spec.singleCopy,
    '--timeout': spec.timeoutMs !== null && `${spec.timeoutMs / 1000}s`,
    '--share-hosts': spec.shareHosts,
    '--max-latency': spec.maxLatencyUs !== null && `${spec.maxLatencyUs}us`,
    '--min-bandwidth': spec.minBandwidthMBps !== null && `${spec.minBandwidthMBps}MB/s`,
    '--stall-after': spec.stallAfterMs !== usual.stallAfterMs && `${spec.stallAfterMs / 1000}s`,
    '--drill': spec.drill,
    '--drill-above': spec.drillAbove,
  });
  return [
    'rankwatch',
    'bench',
    spec.benchmark,
    ...words,
    ...spec.environment.flatMap((setting) => ['--env', setting]),
  ];
}

function isWholeDrill(spec: BenchSpec, name: DrillName): boolean {
  const drill = completeSpec(drillRequest(name, { stallAfterMs: spec.stallAfterMs, host: spec.hosts[0] }));
  return JSON.stringify(drill) === JSON.stringify(completeSpec(spec));
}
