/** The processes of one host's part of a benchmark: started now, or left by an earlier agent. */
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { portSchema, routeSchema } from '@rankwatch/core';
import * as z from 'zod';
import { readPorts } from '../host/ports.ts';
import { endProcesses } from '../host/end-processes.ts';
import type { WatchedRun } from '../runs/watched-run.ts';
import { removeRunFolder } from '../segments/folder.ts';
import { startChild, type Child } from './child.ts';
import type { Preparation } from './engine.ts';
import { adoptChild, startDetachedChild } from './detached-child.ts';
import type { RankLine } from './rank-lines.ts';

const RECORD = 'ranks.json';
const GRACE_MS = 500;

const recordSchema = z.object({
  routes: z.array(routeSchema),
  /** As they were before the ranks started. */
  ports: z.array(portSchema),
  members: z.array(z.object({ rank: z.number().nullable(), pid: z.number(), startTime: z.number() })),
});
type ProcessRecord = z.infer<typeof recordSchema>;

export interface RankProcesses extends Omit<ProcessRecord, 'members'> {
  /** `rank` is null for a launcher that starts them all. */
  members: { rank: number | null; start(onLine: (line: RankLine) => void): Child }[];
}

const stemOf = (folder: string, rank: number | null): string =>
  path.join(folder, `child-${rank ?? 'launcher'}`);

export function spawnRanks(
  run: WatchedRun,
  { commands, routes }: Preparation,
  outlivesAgent: boolean,
): RankProcesses {
  const { folder } = run;
  const record: ProcessRecord = { routes, ports: readPorts(), members: [] };
  // The probe is for MPI's ranks. The core's write their segments themselves.
  const coreSettings = {
    LD_PRELOAD: process.env['LD_PRELOAD'],
    RANKWATCH_RUN: folder && path.basename(folder),
  };
  const members = commands.map(({ rank, ...command }, index): RankProcesses['members'][number] => ({
    rank,
    start(onLine) {
      const environment = { ...run.environment, ...(rank !== null && coreSettings) };
      if (!outlivesAgent || folder === undefined) return startChild(command, environment, onLine);
      const child = startDetachedChild(stemOf(folder, rank), command, environment, onLine);
      if (child.process) record.members.push({ rank, ...child.process });
      if (index === commands.length - 1) writeFileSync(path.join(folder, RECORD), JSON.stringify(record));
      return child;
    },
  }));
  return { ...record, members };
}

function readRecord(folder: string): ProcessRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(path.join(folder, RECORD), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Nothing where the ranks were never started, or the host has been restarted since. */
export function adoptRanks(folder: string | undefined): RankProcesses | undefined {
  const record = folder === undefined ? undefined : readRecord(folder);
  if (folder === undefined || !record) return undefined;
  const members = record.members.map(({ rank, ...process }): RankProcesses['members'][number] => ({
    rank,
    start: (onLine) => adoptChild(stemOf(folder, rank), process, onLine),
  }));
  return { ...record, members };
}

export function endRanks(folder: string): Promise<void> {
  const members = readRecord(folder)?.members ?? [];
  removeRunFolder(folder);
  return endProcesses(members, GRACE_MS);
}
