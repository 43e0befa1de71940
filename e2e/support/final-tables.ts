/** The tables that a healthy job ends with, read back from its recording. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readRecording, type RankDetail } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Sandbox } from './sandbox.ts';

export async function finalTables(sandbox: Sandbox, job: string[], env: NodeJS.ProcessEnv = {}) {
  const options = ['--abort-on', 'proven', '--save', 'run.rankwatch'];
  const { status, report, stdout, stderr } = await sandbox.watch(job, options, env);
  expect(status, stderr).toBe(0);
  expect(report.findings).toEqual([]);
  const run = readRecording(gunzipSync(readFileSync(join(sandbox.folder, 'run.rankwatch'))).toString());
  const ranks = Array.from({ length: run.ranks.size }, (_, rank) => run.details.get(rank)!.detail);
  return { run, ranks, stdout, stderr };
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
