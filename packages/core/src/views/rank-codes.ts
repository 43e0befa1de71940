/** One character a rank, which is how a page gets something of every rank of a large run. */
import { sortRanks } from '../formats/ranks.ts';
import { isInsideMpi, shownStates, type ShownState } from '../model/summary.ts';
import { quietMs, shownStateOf, type StepState } from '../state/step-state.ts';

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

/** Costs by the ranks that were reported, and not by the size that a step claims. */
function encodeRanks({ ranks }: StepState, unreported: string, codeOf: (rank: number) => string): string {
  const codes = sortRanks(ranks.reported).map(
    (rank, index, all) => unreported.repeat(rank - (all[index - 1] ?? -1) - 1) + codeOf(rank),
  );
  return codes.join('').padEnd(ranks.size, unreported);
}

const stateCode = (state: ShownState): string =>
  String.fromCharCode(FIRST_STATE_CODE + shownStates.indexOf(state));

export function encodeStates(states: readonly ShownState[]): string {
  return states.map(stateCode).join('');
}

export function statesOf(step: StepState): string {
  return encodeRanks(step, stateCode('unknown'), (rank) => stateCode(shownStateOf(step, rank)));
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

export function waitLevels(step: StepState, states: string): WaitLevels {
  const waitOf = (rank: number): number => (isInsideMpi(stateAt(states, rank)) ? quietMs(step, rank) : -1);
  const longestMs = step.ranks.reported.reduce((longest, rank) => Math.max(longest, waitOf(rank)), 0);
  const levelOf = (ms: number): number =>
    ms < 0 ? 0 : Math.max(1, Math.ceil((WAIT_LEVELS * ms) / (longestMs || 1)));
  return { levels: encodeRanks(step, '0', (rank) => String(levelOf(waitOf(rank)))), longestMs };
}

/** From 1 to `WAIT_LEVELS`, or 0 for a rank that does not wait. */
export function waitLevelAt(levels: string, rank: number): number {
  return Number(levels[rank] ?? 0);
}
