/** Where whole steps' time went, and how a run does now, for reports, lists and the terminal. */
import type { Efficiency, TimeSummary } from '../model/time.ts';
import { isLost, type RunState, type StepState } from '../state/run-state.ts';
import { ageOf } from '../state/step-state.ts';

const ROWS = 8;
/** A time entry stands for the present for so long. A larger step's come more rarely. */
const FRESH_MS = { least: 30_000, forEachRank: 0.05 };

/** Its ranks and hosts are the few furthest from the median, and its places those with the most waiting. */
export interface StepTimeRow extends Omit<TimeSummary, 'usefulByRank'> {
  step: string;
  worldSize: number;
}

export type EfficiencyValues = Record<keyof Efficiency, number>;

/** Of each step that was sampled. */
export function stepTimes({ steps }: RunState): StepTimeRow[] {
  return [...steps.values()].flatMap(({ id, size, timeTotal }) => {
    if (!timeTotal) return [];
    const { usefulByRank: _, ranks, hosts, places, ...summary } = timeTotal;
    const rows = { ranks: ranks.slice(0, ROWS), hosts: hosts.slice(0, ROWS), places: places.slice(0, ROWS) };
    return { step: id, worldSize: size, ...summary, ...rows };
  });
}

/** The step with the most ranks times elapsed time speaks for its run. */
export function mainStepTime(times: readonly StepTimeRow[]): StepTimeRow | undefined {
  return times.toSorted((a, b) => b.worldSize * b.elapsedMs - a.worldSize * a.elapsedMs)[0];
}

export function wholeEfficiency(run: RunState): EfficiencyValues | null {
  return valuesOf(mainStepTime(stepTimes(run))?.efficiency);
}

/** Of the largest step that runs, over the last seconds. Null where those were not measured. */
export function recentEfficiency(run: RunState): EfficiencyValues | null {
  let largest: StepState | undefined;
  for (const step of run.steps.values())
    if (step.outcome === null && step.size > (largest?.size ?? 0)) largest = step;
  const entry = largest?.time.at(-1);
  if (!largest || !entry || isLost(run) || run.hosts.every(({ silent }) => silent)) return null;
  const isFresh = ageOf(run) - entry.atMs <= FRESH_MS.least + FRESH_MS.forEachRank * largest.size;
  return isFresh ? valuesOf(entry.recent.efficiency) : null;
}

function valuesOf(efficiency: Efficiency | null | undefined): EfficiencyValues | null {
  if (!efficiency) return null;
  const { loadBalance, communication, parallel } = efficiency;
  return { loadBalance: loadBalance.value, communication: communication.value, parallel: parallel.value };
}
