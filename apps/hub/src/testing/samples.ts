/** Small, valid values for the hub's tests. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import {
  applyEvent,
  createRunState,
  runMetaSchema,
  packRanks,
  type EventOf,
  type Finding,
  type RankSummary,
  type RunEvent,
  type RunMeta,
  type RunState,
  type StepInfo,
} from '@rankwatch/core';
import { onTestFinished } from 'vitest';

export const RUN = 'run001';
export const STEP = step();
export const ENDED: RunEvent = { type: 'ended', end: { outcome: 'finished', exitCode: 0, endedAt: 9000 } };

export function temporaryFolder(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-hub-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function metaOf(id: string, startedAt = 1000): RunMeta {
  const meta = { id, name: 'app', command: ['./app'], directory: '/', startedAt, stallAfterMs: 60_000 };
  return runMetaSchema.parse(meta);
}

export function warning(text: string): RunEvent {
  return { type: 'warning', warning: { rank: null, text } };
}

export function step(changes: Partial<StepInfo> = {}): EventOf<'step'> {
  const info = {
    id: '0',
    key: 'world',
    size: 2,
    library: 'MPICH',
    command: [],
    outcome: null,
    watchedRanks: 0,
  };
  return { type: 'step', step: { ...info, ...changes } };
}

export function samples(summaries: RankSummary[], host = 'n01'): EventOf<'samples'> {
  return { type: 'samples', step: '0', host, summaries, details: [], stacks: [] };
}

export function finding(changes: Partial<Finding> = {}): EventOf<'finding'> {
  return {
    type: 'finding',
    finding: {
      id: 1,
      step: '0',
      kind: 'deadlock',
      layer: 'application',
      certainty: 'proven',
      status: 'open',
      culprits: packRanks([0, 1]),
      waiting: [],
      summary: 'Ranks 0 and 1 wait for each other.',
      evidence: [],
      nextStep: 'Send first.',
      openedAt: 2000,
      withdrawnAt: null,
      ...changes,
    },
  };
}

export function computing(rank: number): RankSummary {
  const noCall = { call: null, peer: null, tag: null, bytes: null, site: null };
  return { rank, pid: 100 + rank, state: 'computing', ops: 2, completed: 1, setup: 0, sinceMs: 0, ...noCall };
}

export function runOf(meta: RunMeta, ...events: RunEvent[]): RunState {
  const run = createRunState(meta, 'ada', true);
  for (const event of events) applyEvent(run, event);
  return run;
}
