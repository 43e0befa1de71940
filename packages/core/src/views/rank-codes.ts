/** One character a rank, which is how a page gets something of every rank of a large run. */
import { isInsideMpi, shownStates, type ShownState } from '../model/summary.ts';
import { quietMs, type StepState } from '../state/step-state.ts';

const FIRST_STATE_CODE = 'a'.charCodeAt(0);

/** Where several ranks share a place on the screen, the one that is latest in this list is shown. */
const BY_SEVERITY: readonly ShownState[] = [
  'finished',
  'running',
  'computing',
  'starting',
  'finalizing',
  'polling',
  'waiting',
  'unwatched',
  'unknown',
  'stopped',
  'died',
];
const SEVERITIES = new Map(BY_SEVERITY.map((state, severity) => [state, severity]));

export function severityOf(state: ShownState): number {
  return SEVERITIES.get(state) ?? 0;
}

export function encodeStates(states: readonly ShownState[]): string {
  return states.map((state) => String.fromCharCode(FIRST_STATE_CODE + shownStates.indexOf(state))).join('');
}

export function stateAt(states: string, rank: number): ShownState {
  return shownStates[states.charCodeAt(rank) - FIRST_STATE_CODE] ?? 'unknown';
}

export const WAIT_LEVELS = 5;

/** How long each rank has waited in MPI, in equal parts of the longest wait. */
export interface WaitLevels {
  /** Read it with `waitLevelAt`. */
  levels: string;
  longestMs: number;
}

export function waitLevels(step: StepState, states: readonly ShownState[]): WaitLevels {
  const waits = states.map((state, rank) => (isInsideMpi(state) ? quietMs(step, rank) : -1));
  const longestMs = waits.reduce((longest, ms) => Math.max(longest, ms), 0);
  const levelOf = (ms: number): number =>
    ms < 0 ? 0 : Math.max(1, Math.ceil((WAIT_LEVELS * ms) / (longestMs || 1)));
  return { levels: waits.map(levelOf).join(''), longestMs };
}

/** From 1 to `WAIT_LEVELS`, or 0 for a rank that does not wait. */
export function waitLevelAt(levels: string, rank: number): number {
  return Number(levels[rank] ?? 0);
}
