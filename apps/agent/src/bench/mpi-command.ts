import { availableParallelism } from 'node:os';
import { optionWords, type BenchSpec } from '@rankwatch/core';
import type { Command } from './child.ts';
import { prepareMpi } from './mpi-engine.ts';
import { mpiSettings } from './mpi-settings.ts';

export interface MpiPlace {
  /** Empty for this host. */
  hosts: string[];
  /** Settings of this process that every rank is to have, and that no choice of transport may override. */
  passed: string[];
}

/** A benchmark as one launcher's command, for any number of hosts. They must all see the folder that it is built in. */
export async function mpiCommand(
  nativeFolder: string,
  asked: BenchSpec,
  { hosts, passed }: MpiPlace,
): Promise<Command> {
  const { mpirun, version, program } = await prepareMpi(nativeFolder);
  const spec = { ...asked, hosts };
  const perHost = Math.ceil(spec.np / Math.max(1, hosts.length));
  // Between hosts, the default is whatever the library finds fastest.
  const isLeftToLibrary = hosts.length > 1 && spec.transport === 'shm+tcp';
  const held = isLeftToLibrary ? {} : mpiSettings(version, spec, perHost > availableParallelism()).settings;
  const settings = Object.fromEntries(
    Object.entries(held).filter(([name, value]) => value !== undefined && !passed.includes(name)),
  );
  const forOpenMpi = [
    '--oversubscribe',
    ...(spec.pin ? [] : ['--bind-to', 'none']),
    ...(hosts.length > 0 ? ['-host', hosts.map((host) => `${host}:${perHost}`).join()] : []),
    ...[...passed, ...Object.keys(settings), 'LD_LIBRARY_PATH'].flatMap((name) =>
      name in settings || name in process.env ? ['-x', name] : [],
    ),
  ];
  const forHydra = hosts.length > 1 ? ['-hosts', hosts.join(), '-ppn', String(perHost)] : [];
  const options = optionWords({
    '--sizes': spec.sizes.join(),
    '--iterations': spec.iterations,
    '--warmup': spec.warmup,
    '--window': spec.window,
    '--validate': spec.validate,
    '--max-latency-us': spec.maxLatencyUs,
    '--min-bandwidth-mbps': spec.minBandwidthMBps,
  });
  const placing = /\(Open(?: MPI|RTE)\)/.test(version) ? forOpenMpi : forHydra;
  return {
    words: [mpirun, ...placing, '-np', String(spec.np), program, spec.benchmark, ...options],
    settings,
  };
}
