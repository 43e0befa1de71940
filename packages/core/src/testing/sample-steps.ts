/** Steps and findings that many tests start from. For tests only. */
import type { UnpackedFinding } from '../model/finding.ts';
import { spreadScriptOf, type ScriptedStep } from './scripted-step.ts';

/** Ranks 0 and 1 wait for each other, and rank 2 behind them. The run has the proven finding. */
export function deadlockedStep(hostCount = 1): ScriptedStep {
  const job = spreadScriptOf(
    hostCount,
    (r) => r.recv(1),
    (r) => r.recv(0),
    (r) => r.barrier(),
  );
  return job.confirm().reconcile();
}

export function findingOf(id: number, overrides: Partial<UnpackedFinding> = {}): UnpackedFinding {
  return {
    id,
    step: '0',
    kind: 'rank-busy',
    layer: 'application',
    certainty: 'suspected',
    status: 'open',
    culprits: [0],
    waiting: [],
    summary: `Finding ${id}.`,
    evidence: [],
    nextStep: 'Look at rank 0.',
    openedAt: 0,
    withdrawnAt: null,
    ...overrides,
  };
}
