import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mpiCommand } from '@rankwatch/agent';
import { completeSpec } from '@rankwatch/core';
import { nativeFolder } from '../runtime/installation.ts';

export interface MpiBenchOptions {
  hosts: string;
  pass?: string[];
}

/** Builds a benchmark with the mpicc on this PATH, and runs it. A sweep's `watch` is around it. Resolves to the exit status. */
export async function mpiBench(spec: string, { hosts, pass = [] }: MpiBenchOptions): Promise<number> {
  const place = { hosts: hosts.split(',').filter(Boolean), passed: pass };
  const {
    words: [program = '', ...words],
    settings,
  } = await mpiCommand(nativeFolder, completeSpec(JSON.parse(spec)), place);
  const launcher = spawn(program, words, { stdio: 'inherit', env: { ...process.env, ...settings } });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => launcher.kill(signal));
  await once(launcher, 'exit');
  return launcher.exitCode ?? 1;
}
