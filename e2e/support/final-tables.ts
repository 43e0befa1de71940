/** The tables that a healthy job ends with, read back from its recording. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { leadingStep, readRecording, type RankDetail } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** The step in trouble, or else the last, of `--save run.rankwatch`. */
export function savedStep({ folder }: Sandbox) {
  return leadingStep(readRecording(gunzipSync(readFileSync(join(folder, 'run.rankwatch'))).toString()));
}

export async function finalTables(sandbox: Sandbox, job: string[], env: NodeJS.ProcessEnv = {}) {
  const options = ['--abort-on', 'proven', '--save', 'run.rankwatch'];
  const { status, report, stdout, stderr } = await sandbox.watch(job, options, env);
  expect(status, stderr).toBe(0);
  expect(report.findings).toEqual([]);
  const step = savedStep(sandbox);
  const ranks = Array.from({ length: step.ranks.size }, (_, rank) => step.details.get(rank)!.detail);
  return { step, ranks, stdout, stderr };
}

/** Totals by sender, receiver, tag and communicator, as the senders or the receivers counted them. */
export function traffic(ranks: RankDetail[], side: 'sent' | 'received'): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const { rank, channels } of ranks) {
    for (const { peer, tag, comm, [side]: count } of channels.filter((channel) => channel[side] > 0)) {
      const key = `${side === 'sent' ? `${rank}>${peer}` : `${peer}>${rank}`} tag ${tag} ${comm}`;
      totals[key] = (totals[key] ?? 0) + count;
    }
  }
  return totals;
}
