import { completeSpec } from '@rankwatch/core';
import { launchHere } from '../bench/own-session.ts';
import { showBenchmark } from '../bench/show-progress.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';

export interface MpiBenchOptions {
  hosts: string;
  pass?: string[];
}

/** `bench --engine mpi`, as the sweeps of version 0.1.0 wrote it in their reproducing commands. Resolves to the exit status. */
export function mpiBench(json: string, { hosts, pass = [] }: MpiBenchOptions): Promise<number> {
  const stored = completeSpec(JSON.parse(json));
  const spec = completeSpec({
    ...stored,
    hosts: hosts.split(',').filter(Boolean),
    transport: stored.transport === 'shm+tcp' ? undefined : stored.transport,
    environment: pass.map((name) => `${name}=${process.env[name] ?? ''}`),
  });
  return showBenchmark(
    () => launchHere(spec, { abortOn: 'any', openSink: (...run) => mirrorToHub(...run, {}) }),
    false,
  );
}
