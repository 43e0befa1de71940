/** A small message-passing program, as the executor runs it. For tests only. */

/** `eager` and `rendezvous` are both standard sends: the tables cannot tell them apart. */
export type TransferType = 'receive' | 'synchronous' | 'eager' | 'rendezvous';

/** A request is `unknown` if the probe has no room for it. An `unseen` call blocks, and bypasses the probe. */
export type Mode = 'blocking' | 'request' | 'unknown' | 'unseen';

export interface Transfer {
  type: TransferType;
  comm: string;
  peer: number;
  tag: number;
  mode: Mode;
}

export interface CollectiveCall {
  type: 'barrier' | 'broadcast' | 'reduce';
  comm: string;
  root: number;
  mode: Mode;
}

/** A request that the probe does not know. While it is waited for, the program's code runs, sends, and completes it. */
export interface Hook {
  type: 'hook';
  send: Transfer;
  mode: 'unknown';
}

export type Action = Transfer | CollectiveCall | Hook;

/** `wait`, `cancel` and `free` take the rank's latest request. `poll` tests them all, and may give up. */
export type Step = Action | { type: 'wait' | 'waitall' | 'waitany' | 'poll' | 'cancel' | 'free' | 'join' };

export interface Program {
  /** For each rank, each thread's steps. The first thread joins the others, and completes what is left. */
  ranks: Step[][][];
  /** World ranks, by communicator. */
  members: Record<string, number[]>;
  /** Whether a second communicator's entry lists them, or has only the rank's own index. */
  publishesMembers: boolean;
  /** Ranks are dealt to the hosts in turn. */
  hostCount: number;
  /** Whether collectives that differ take one another's messages, and so may return. */
  mixesCollectives: boolean;
  /** How many channels a thread has room for. */
  channelRoom: number;
  /** The rank that has no room for folded totals, and the one that has none for a second communicator. */
  peersOverflowAt: number | null;
  communicatorsOverflowAt: number | null;
}

export function isTransfer(step: Step): step is Transfer {
  return 'peer' in step;
}

export function isCollectiveCall(step: Step): step is CollectiveCall {
  return 'root' in step;
}
