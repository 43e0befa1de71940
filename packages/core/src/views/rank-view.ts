import { Peers } from '../diagnosis/peers.ts';
import { blockedOperations } from '../diagnosis/blocked-operations.ts';
import { MemberIndex } from '../diagnosis/members.ts';
import { memberRanges, type Communicator, type RankDetail } from '../model/detail.ts';
import type { RankState } from '../model/summary.ts';
import { compareStacks, type StackComparison } from '../stacks/compare.ts';
import { programCallOf, type ProgramCall } from '../stacks/program-call.ts';
import { mergeStacks, type MergedStacks } from '../stacks/tree.ts';
import {
  currentStack,
  hostOf,
  quietMs,
  shownStateOf,
  stacksOf,
  type StepState,
} from '../state/step-state.ts';
import { sleepOf, type RankSleep } from './sleep.ts';

/** One line of the rank table. The call is the current one, or else the last. */
export interface RankRow {
  rank: number;
  host: string | null;
  pid: number | null;
  state: RankState;
  sleep: RankSleep;
  call: string | null;
  peer: number | null;
  tag: number | null;
  bytes: number | null;
  site: string | null;
  /** Where its stack shows that a library has made the call for the program. */
  place: ProgramCall | null;
  /** Time since the rank last entered or left a call. */
  quietMs: number | null;
  completedCalls: number | null;
}

export function rankRows(step: StepState, ranks: readonly number[]): RankRow[] {
  const blocked = blockedOperations(step);
  return ranks
    .filter((rank) => rank < step.ranks.size)
    .map((rank) => {
      const summary = step.ranks.get(rank);
      const state = shownStateOf(step, rank);
      const isKnown = state !== 'unknown' && state !== 'unwatched';
      // A wait on many requests has no one peer, so show the request that holds it up.
      const { peer, tag, bytes } = (summary.peer === null && blocked(rank)) || summary;
      return {
        rank,
        host: hostOf(step, rank)?.name ?? null,
        pid: summary.pid || null,
        state,
        sleep: sleepOf(step, rank, state),
        call: summary.call,
        peer,
        tag,
        bytes,
        site: summary.site,
        place: programCallOf(step, rank),
        quietMs: isKnown && state !== 'finished' ? quietMs(step, rank) : null,
        completedCalls:
          isKnown && step.pastMs === null && summary.state !== 'running' ? summary.completed : null,
      };
    });
}

export interface RankView {
  row: RankRow;
  /** The latest tables, or null if none have arrived. */
  detail: RankDetail | null;
  /** They came as an outline, and so lack the recent operations and all that is below MPI. */
  isOutline: boolean;
  /** False when the rank has moved on since the tables were read. */
  detailIsCurrent: boolean;
  /** For each of the tables' sockets, the rank at its other end where that is known. Events have theirs filled in. */
  socketPeers: (number | null)[];
  /** Every frame of every thread, of the stack that was chosen or else the latest. Null until one has been taken. */
  stack: (MergedStacks & { isCurrent: boolean; clockMs: number }) | null;
  /** The `clockMs` of each stack that is kept, the latest last. */
  stackTimes: number[];
  /** Null unless both of two chosen stacks are kept. */
  comparison: StackComparison | null;
}

/** Each is the `clockMs` of one of a rank's stacks. */
export interface StackChoice {
  stackMs?: number | undefined;
  againstMs?: number | undefined;
}

/** A list with members missing would pass for the whole, so it stays null. */
function withJoinedMembers(step: StepState, { communicators }: RankDetail): Communicator[] {
  const index = new MemberIndex(step);
  return communicators.map((communicator) => {
    const joined = communicator.members || communicator.freed ? undefined : index.of(communicator);
    return joined?.unknownCount === 0
      ? { ...communicator, members: memberRanges(joined.known) }
      : communicator;
  });
}

/** The few rows that an outline has of those would pass for all. */
function shownDetail({ outlines, details }: StepState, rank: number): RankDetail | null {
  const outlined = outlines.detail(rank);
  if (!outlined) return details.get(rank)?.detail ?? null;
  const threads = outlined.threads.map((thread) => ({ ...thread, recent: [] }));
  return {
    ...outlined,
    threads,
    queues: null,
    callbacks: null,
    connections: null,
    sockets: null,
    addresses: [],
  };
}

export function rankView(
  step: StepState,
  rank: number,
  { stackMs, againstMs }: StackChoice = {},
): RankView | undefined {
  const [row] = rankRows(step, [rank]);
  const detail = shownDetail(step, rank);
  const kept = stacksOf(step, rank);
  const chosen = stackMs === undefined ? kept.at(-1) : kept.find(({ clockMs }) => clockMs === stackMs);
  const against = kept.find((each) => each.clockMs === againstMs && each !== chosen);
  const stack = chosen ?? kept.at(-1);
  if (!row) return undefined;
  const peers = new Peers(step);
  const connections = detail?.connections?.map((event) => ({
    ...event,
    peer: peers.of(rank, event).rank ?? null,
  }));
  return {
    row,
    detail: detail && {
      ...detail,
      communicators: withJoinedMembers(step, detail),
      connections: connections ?? null,
    },
    isOutline: step.outlines.outline(rank) !== undefined,
    detailIsCurrent: detail?.ops === step.ranks.ops(rank),
    socketPeers:
      detail?.sockets?.map((socket) =>
        socket.state === 'listening' ? null : (peers.of(rank, socket).rank ?? null),
      ) ?? [],
    stack: stack
      ? {
          ...mergeStacks([stack], true),
          isCurrent: currentStack(step, rank)?.ops === stack.ops,
          clockMs: stack.clockMs,
        }
      : null,
    stackTimes: kept.map(({ clockMs }) => clockMs),
    comparison: chosen && against ? compareStacks(chosen, against) : null,
  };
}
