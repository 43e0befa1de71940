import { readFileSync } from 'node:fs';
import type { BenchResult } from '@rankwatch/core';
import type { Sandbox } from './sandbox.ts';
import { until } from './until.ts';

export interface Benched {
  status: number | null;
  result: BenchResult;
  stderr: string;
}

/** Runs `rankwatch bench --json` with these words, none of which has a space, to its end. */
export async function bench(sandbox: Sandbox, words: string, env: NodeJS.ProcessEnv = {}): Promise<Benched> {
  const command = sandbox.rankwatch(['bench', ...words.split(' '), '--json'], env);
  const status = await command.exited;
  if (command.stdout === '') throw new Error(`bench ${words} gave no result: ${command.stderr}`);
  return { status, result: JSON.parse(command.stdout) as BenchResult, stderr: command.stderr };
}

/** Waits until the rank has a segment, whose name has its pid. */
export function pidOfRank(sandbox: Sandbox, rank: number): Promise<number> {
  return until(
    () => `rank ${rank}`,
    () =>
      Number(new RegExp(`-pid(\\d+)-rank${rank}-`).exec(sandbox.segments().join())?.[1] ?? 0) || undefined,
  );
}

export function statusField(pid: number, field: string): string | undefined {
  return new RegExp(`^${field}:\\s*(.*)$`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
}
