import * as z from 'zod';
import { zeroes } from '../collections/lists.ts';
import {
  callbackSchema,
  completionQueueSchema,
  connectionEventSchema,
  socketSchema,
  type ConnectionEvent,
} from './fabric.ts';
import { limits } from './limits.ts';
import { operationSchema, peerSchema } from './operation.ts';
import {
  blockedSchema,
  deathSchema,
  outsideThreadSchema,
  pythonExceptionSchema,
  systemCallSchema,
  type Blocked,
  type Death,
  type OutsideThread,
} from './outside.ts';
import { countSchema, nameSchema, rankSchema, listOf, textSchema } from './scalars.ts';

export const threadSchema = z.object({
  tid: z.uint32(),
  /** `local` is a call that returns without another rank's help, such as `MPI_Isend`. */
  state: z.enum(['outside', 'local', 'blocked', 'polling']),
  /** Whether the call returns when all of its operations complete, or any one. */
  until: z.enum(['all', 'any']),
  /** The current call, or else the last. A send-receive has two. */
  operations: listOf(operationSchema, 2),
  /** Requests in the current wait that the probe has no entry for. */
  unknownRequests: countSchema,
  /** The library's own progress loop has been seen running in this thread, in this call, for a second. */
  settled: z.boolean(),
  /** The same, counted from the last move of any rank of the step on its host. */
  settledAfterAll: z.boolean().default(false),
  /** Completed operations, oldest first. */
  recent: listOf(operationSchema),
  /** What it keeps probing for in vain, whichever call it was last seen in. */
  probes: listOf(operationSchema, limits.probesPerThread).default([]),
});
export type Thread = z.infer<typeof threadSchema>;

export const requestSchema = z.object({
  operation: operationSchema,
  /** The posting thread, and the request's place among those that it posted. */
  postedBy: z.uint32(),
  order: countSchema,
  /** The thread that now waits or polls for it. */
  awaitedBy: z.uint32().nullable(),
  /** False for a persistent request that is not started. */
  active: z.boolean(),
  cancelled: z.boolean(),
});
export type Request = z.infer<typeof requestSchema>;

const memberRangeSchema = z
  .object({ first: rankSchema, count: z.int().min(1).max(limits.ranks), stride: z.int32() })
  .refine(({ first, count, stride }) => rankSchema.safeParse(first + (count - 1) * stride).success, {
    error: 'members are not world ranks',
  });

const pastCollectiveSchema = z.object({
  call: nameSchema,
  root: rankSchema.nullable(),
  bytes: countSchema.nullable().default(null),
  site: nameSchema.nullable().optional(),
});
export type PastCollective = z.infer<typeof pastCollectiveSchema>;

export const communicatorSchema = z.object({
  id: nameSchema,
  kind: z.enum(['communicator', 'intercommunicator', 'window', 'file']),
  /** A predefined name, the program's own, or the constructor's. */
  name: nameSchema,
  size: countSchema,
  /** This rank's place among them, from 0. Both groups of an intercommunicator share one numbering. Kept once freed. */
  index: rankSchema.nullable().default(null),
  /** World ranks in communicator order. Null where the rank does not publish them: they are then joined by `index`. */
  members: listOf(memberRangeSchema)
    .refine((ranges) => ranges.reduce((sum, range) => sum + range.count, 0) <= limits.ranks)
    .nullable(),
  freed: z.boolean(),
  /** How many collectives this rank has entered on it. */
  sequence: countSchema,
  /** The last few of them, ending at `sequence`. */
  history: listOf(pastCollectiveSchema),
  /** Of a rank that waits or has ended, many more of them with their sites: number `first + n` is `distinct[order[n]]`. */
  longHistory: z
    .object({
      first: countSchema,
      distinct: listOf(pastCollectiveSchema, limits.pastCollectives),
      order: listOf(countSchema, limits.pastCollectives),
    })
    .optional(),
});
export type Communicator = z.infer<typeof communicatorSchema>;

/** What like ranks share of it. */
export type CommunicatorEntry = Omit<Communicator, 'id' | 'index' | 'members'>;

/** Sends count when posted, receives when they complete. A channel has one row for each thread that used it. */
export const channelSchema = z.object({
  comm: nameSchema,
  peer: rankSchema,
  tag: z.int32().min(0),
  sent: countSchema,
  received: countSchema,
  lastSentBytes: countSchema,
  /** How many sends in a row have had that size, and the size before them or 0. */
  sentAlike: countSchema.default(0),
  earlierSentBytes: countSchema.default(0),
  /** The row's thread, or 0 if that has exited. */
  tid: z.uint32().optional(),
  /** Where the last send was made. */
  sendSite: nameSchema.nullable().optional(),
});
export type Channel = z.infer<typeof channelSchema>;

/** What is left of one peer's evicted channels. Tags outside the bounds are still counted exactly. */
export const foldedPeerSchema = z.object({
  peer: rankSchema,
  sent: countSchema,
  received: countSchema,
  lowestTag: z.int32(),
  highestTag: z.int32(),
  /** A send was cancelled, or a receive's outcome is unknown: fewer messages may be pending than it seems. */
  doubtful: z.boolean(),
});
export type FoldedPeer = z.infer<typeof foldedPeerSchema>;

/** Ways in which the tables are incomplete. One that a later release adds forbids proofs. */
const gapSchema = z
  .enum([
    'threads-overflow',
    'requests-overflow',
    'peers-overflow',
    'communicators-overflow',
    'receives-lost',
    'dynamic-processes',
    'untracked-call',
    'call-failed',
    'epochs-overflow',
    /** Nothing shows for certain that this process and the other ranks are one MPI job. */
    'unknown-job',
  ])
  .catch('untracked-call');
export type Gap = z.infer<typeof gapSchema>;

/** A lock, or the epochs of `MPI_Win_start` or `MPI_Win_post` with one peer. It is open while `opened` is ahead. */
const epochSchema = z.object({
  kind: z.enum(['shared-lock', 'exclusive-lock', 'access', 'exposure']),
  window: nameSchema,
  /** `ANY` for a lock on every member. */
  peer: peerSchema.unwrap(),
  opened: countSchema,
  closed: countSchema,
  site: nameSchema.nullable(),
});
export type Epoch = z.infer<typeof epochSchema>;

/** Hexadecimal, modulo 2^64. Null is 0. */
const sumSchema = z
  .string()
  .regex(/^[\da-f]{1,16}$/)
  .nullable();

/** Of a collective with a count for each member: the bytes that the rank sends less those that it expects, plain and weighted by pair. */
const countSumsSchema = z.object({
  comm: nameSchema,
  sequence: countSchema,
  balance: sumSchema,
  weighted: sumSchema,
});

/** The last call that failed, and how many have. */
const failureSchema = z.object({
  operation: operationSchema,
  code: z.int32(),
  text: nameSchema,
  count: countSchema,
});

/** A rank's tables. Everywhere in them, null means "not observable" and never "none". */
export const rankDetailSchema = z.object({
  rank: rankSchema,
  /** The operation counter that these tables belong to. */
  ops: countSchema,
  /** The rank wrote nothing while the tables were read. Only stable tables are diagnosed. */
  stable: z.boolean(),
  program: nameSchema,
  library: nameSchema,
  threadLevel: z.enum(['single', 'funneled', 'serialized', 'multiple']).nullable(),
  settings: listOf(textSchema),
  gaps: listOf(gapSchema),
  /** The first MPI function, or other cause, that set the gap `untracked-call`. */
  untrackedCall: nameSchema.nullable().default(null),
  threads: listOf(threadSchema),
  requests: listOf(requestSchema),
  communicators: listOf(communicatorSchema),
  channels: listOf(channelSchema),
  foldedPeers: listOf(foldedPeerSchema),
  epochs: listOf(epochSchema).default([]),
  countSums: listOf(countSumsSchema, 64).optional(),
  failure: failureSchema.nullable().default(null),
  queues: listOf(completionQueueSchema).nullable(),
  callbacks: listOf(callbackSchema).nullable(),
  connections: listOf(connectionEventSchema).nullable(),
  /** What other ranks know this one's endpoints by. */
  addresses: listOf(nameSchema).default([]),
  /** The files whose call sites go by an offset, so that their lines can be found later. */
  builds: listOf(z.object({ module: nameSchema, buildId: nameSchema })).optional(),
  sockets: listOf(socketSchema).nullable().default(null),
  systemCalls: listOf(systemCallSchema).nullable().default(null),
  blocked: blockedSchema.nullable().default(null),
  /** Null while it lives, and if it finalized and exited. */
  death: deathSchema.nullable().default(null),
  exception: pythonExceptionSchema.optional(),
  outsideThreads: listOf(outsideThreadSchema).nullable(),
  /** None of the rank's TCP sockets is connecting or holds unsent or unread bytes. */
  socketsQuiet: z.boolean().nullable(),
  /** In `MPI_Finalize` it has entered its launcher's barrier, and takes in no message until every rank has. */
  isInLastBarrier: z.boolean().optional(),
});
export type RankDetail = z.infer<typeof rankDetailSchema>;

/** What like ranks' tables have in common, which is so cheap to get that it can be asked of every rank. */
export interface Traits extends Omit<
  RankDetail,
  | 'rank'
  | 'ops'
  | 'threads'
  | 'requests'
  | 'communicators'
  | 'channels'
  | 'foldedPeers'
  | 'outsideThreads'
  | 'systemCalls'
  | 'blocked'
  | 'connections'
  | 'death'
> {
  threads: Pick<Thread, 'state' | 'settled' | 'settledAfterAll'>[];
  outsideThreads: Omit<OutsideThread, 'tid'>[] | null;
  blocked: Pick<Blocked, 'child' | 'mount' | 'isOverdue'> | null;
  connections: Omit<ConnectionEvent, 'tid'>[] | null;
  death: Omit<Death, 'atUs'> | null;
}

export const lacksCallback = ({ callbacks }: Traits): boolean =>
  callbacks?.some(({ serves, registered }) => serves !== null && !registered) ?? false;

/** World ranks in communicator order, or null where the rank does not publish them. */
export function membersOf(communicator: Communicator): number[] | null {
  if (!communicator.members) return null;
  const members = zeroes(communicator.members.reduce((sum, { count }) => sum + count, 0));
  let next = 0;
  for (const { first, count, stride } of communicator.members)
    for (let index = 0; index < count; index++) members[next++] = first + index * stride;
  return members;
}

/** The reverse of `membersOf`. */
export function memberRanges(members: readonly number[]): NonNullable<Communicator['members']> {
  const ranges: NonNullable<Communicator['members']> = [];
  for (const rank of members) {
    const last = ranges.at(-1);
    if (last?.count === 1) last.stride = rank - last.first;
    if (last && rank === last.first + last.count * last.stride) last.count++;
    else ranges.push({ first: rank, count: 1, stride: 1 });
  }
  return ranges;
}
