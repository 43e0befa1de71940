import { z } from 'zod';
import { limits } from './limits.ts';
import { operationSchema } from './operation.ts';
import { countSchema, nameSchema, rankSchema, textSchema } from './scalars.ts';

/** Far above the segment's own tables. The frame limit is the tighter bound. */
const MAX_ROWS = 65_536;
const table = <Row extends z.ZodType>(row: Row): z.ZodArray<Row> => z.array(row).max(MAX_ROWS);

export const threadSchema = z.object({
  tid: z.uint32(),
  /** `local` is a call that returns without another rank's help, such as `MPI_Isend`. */
  state: z.enum(['outside', 'local', 'blocked', 'polling']),
  /** Whether the call returns when all of its operations complete, or any one. */
  until: z.enum(['all', 'any']),
  /** The current call, or else the last. A send-receive has two. */
  operations: z.array(operationSchema).max(2),
  /** Requests in the current wait that the probe has no entry for. */
  unknownRequests: countSchema,
  /** The thread has had a second of processor time inside its current call. */
  settled: z.boolean(),
  /** Completed operations, oldest first. */
  recent: table(operationSchema),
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

export const communicatorSchema = z.object({
  id: nameSchema,
  kind: z.enum(['communicator', 'intercommunicator', 'window', 'file']),
  /** A predefined name, the program's own, or the constructor's. */
  name: nameSchema,
  size: countSchema,
  /** World ranks in communicator order, the local group first. Null if freed or too many to publish. */
  members: table(memberRangeSchema)
    .refine((ranges) => ranges.reduce((sum, range) => sum + range.count, 0) <= limits.ranks)
    .nullable(),
  freed: z.boolean(),
  /** How many collectives this rank has entered on it. */
  sequence: countSchema,
  /** The last few of them, ending at `sequence`. */
  history: table(z.object({ call: nameSchema, root: rankSchema.nullable() })),
});
export type Communicator = z.infer<typeof communicatorSchema>;

/** Sends count when posted, receives when they complete. A channel has one row for each thread that used it. */
export const channelSchema = z.object({
  comm: nameSchema,
  peer: rankSchema,
  tag: z.int32().min(0),
  sent: countSchema,
  received: countSchema,
  lastSentBytes: countSchema,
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

/** Ways in which the tables are incomplete. */
export const gapSchema = z.enum([
  'threads-overflow',
  'requests-overflow',
  'peers-overflow',
  'communicators-overflow',
  'receives-lost',
  'dynamic-processes',
  'untracked-call',
  'call-failed',
]);
export type Gap = z.infer<typeof gapSchema>;

const queueSchema = z.object({
  name: nameSchema,
  posted: countSchema,
  completed: countSchema,
  errors: countSchema,
  polls: countSchema,
  retries: countSchema,
  depth: countSchema.nullable(),
});

const callbackSchema = z.object({
  name: nameSchema,
  transport: nameSchema,
  registered: z.boolean(),
  calls: countSchema,
  events: countSchema,
});

const connectionEventSchema = z.object({
  event: nameSchema,
  tid: z.uint32(),
  peer: rankSchema.nullable(),
  status: z.int32(),
  localAddress: nameSchema,
  remoteAddress: nameSchema,
});

/** An application thread that is in no MPI call, as the kernel sees it. */
const outsideThreadSchema = z.object({
  tid: z.uint32(),
  /** `locked` covers mutexes, condition variables and joins; `io` is uninterruptible sleep. */
  activity: z.enum(['running', 'locked', 'io', 'sleeping']),
  /** It is the main thread, or has called MPI before. */
  usesMpi: z.boolean(),
});
export type OutsideThread = z.infer<typeof outsideThreadSchema>;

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
  settings: table(textSchema),
  gaps: table(gapSchema),
  threads: table(threadSchema),
  requests: table(requestSchema),
  communicators: table(communicatorSchema),
  channels: table(channelSchema),
  foldedPeers: table(foldedPeerSchema),
  queues: table(queueSchema).nullable(),
  callbacks: table(callbackSchema).nullable(),
  connections: table(connectionEventSchema).nullable(),
  outsideThreads: table(outsideThreadSchema).nullable(),
  /** None of the rank's TCP sockets is connecting or holds unsent or unread bytes. */
  socketsQuiet: z.boolean().nullable(),
});
export type RankDetail = z.infer<typeof rankDetailSchema>;

/** World ranks in communicator order, or null where the rank could not publish them. */
export function membersOf(communicator: Communicator): number[] | null {
  return (
    communicator.members?.flatMap(({ first, count, stride }) =>
      Array.from({ length: count }, (_, index) => first + index * stride),
    ) ?? null
  );
}
