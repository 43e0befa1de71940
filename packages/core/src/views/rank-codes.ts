/** One character a rank, which is how a page gets something of every rank of a large run. */
import { isInsideMpi, rankStates, type RankState } from '../model/summary.ts';
import { quietMs, type StepState } from '../state/step-state.ts';

const FIRST_STATE_CODE = 'a'.charCodeAt(0);
const FIRST_LEVEL_CODE = '0'.charCodeAt(0);

/** Where several ranks share a place on the screen, the one that is latest in this list is shown. */
const BY_SEVERITY: readonly RankState[] = [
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

export function severityOf(state: RankState): number {
  return SEVERITIES.get(state) ?? 0;
}

/** A shorter run takes no less room when it is folded. */
const FOLDED_FROM = 6;

/** `b(4096)cb(59)`: each value is the character so far past `firstCode`, and a long run of one has its length. */
function foldCodes(values: Uint8Array, firstCode: number): string {
  const parts: string[] = [];
  for (let start = 0, end = 0; start < values.length; start = end) {
    const value = values[start] ?? 0;
    while (values[end] === value) end++;
    const code = String.fromCharCode(firstCode + value);
    parts.push(end - start >= FOLDED_FROM ? `${code}(${end - start})` : code.repeat(end - start));
  }
  return parts.join('');
}

export function unfoldCodes(folded: string): string {
  return folded.replaceAll(/(.)\((\d+)\)/g, (_, code: string, count: string) => code.repeat(Number(count)));
}

const stateCode = (state: RankState): string =>
  String.fromCharCode(FIRST_STATE_CODE + rankStates.indexOf(state));

export function encodeStates(states: readonly RankState[]): string {
  return states.map(stateCode).join('');
}

/** Of what `shownStatesOf` gives. */
export const foldStates = (states: Uint8Array): string => foldCodes(states, FIRST_STATE_CODE);

export function stateAt(states: string, rank: number): RankState {
  return rankStates[states.charCodeAt(rank) - FIRST_STATE_CODE] ?? 'unknown';
}

/** Of folded states. */
export function countStates(folded: string): Map<RankState, number> {
  const counts = new Map<RankState, number>();
  for (let at = 0; at < folded.length;) {
    const end = folded[at + 1] === '(' ? folded.indexOf(')', at) : at;
    const state = stateAt(folded, at);
    counts.set(state, (counts.get(state) ?? 0) + (end > at ? Number(folded.slice(at + 2, end)) : 1));
    at = Math.max(at, end) + 1;
  }
  return counts;
}

export const WAIT_LEVELS = 5;

const IS_INSIDE_MPI = rankStates.map(isInsideMpi);

/** How long each rank has waited in MPI, in equal parts of the longest wait. */
export function waitLevels(
  step: StepState,
  states: Uint8Array,
): { foldedWaitLevels: string; longestWaitMs: number } {
  const levels = new Uint8Array(states.length);
  let longestWaitMs = 0;
  for (let rank = 0; rank < states.length; rank++) {
    if (!IS_INSIDE_MPI[states[rank] ?? 0]) continue;
    levels[rank] = 1;
    longestWaitMs = Math.max(longestWaitMs, quietMs(step, rank));
  }
  for (let rank = 0; longestWaitMs > 0 && rank < states.length; rank++)
    if (levels[rank] === 1)
      levels[rank] = Math.max(1, Math.ceil((WAIT_LEVELS * quietMs(step, rank)) / longestWaitMs));
  return { foldedWaitLevels: foldCodes(levels, FIRST_LEVEL_CODE), longestWaitMs };
}

/** From 1 to `WAIT_LEVELS`, or 0 for a rank that does not wait. */
export function waitLevelAt(levels: string, rank: number): number {
  return rank < levels.length ? levels.charCodeAt(rank) - FIRST_LEVEL_CODE : 0;
}
