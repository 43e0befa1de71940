/** What lies below MPI in a rank: queues, progress callbacks, connection events and sockets. Null is "not observable". */
import * as z from 'zod';
import { countSchema, nameSchema, rankSchema } from './scalars.ts';

export const completionQueueSchema = z.object({
  name: nameSchema,
  posted: countSchema.nullable(),
  completed: countSchema.nullable(),
  errors: countSchema,
  polls: countSchema,
  retries: countSchema.nullable(),
  depth: countSchema.nullable(),
  lastError: nameSchema.default(''),
  /** Whether anything has polled it in the last second. Null until the rank has stood still for that long. */
  isPolled: z.boolean().nullable().default(null),
  /** The library's progress loop has kept running meanwhile, so it is not that the rank sleeps or lacks a processor. */
  isSkipped: z.boolean().default(false),
});
export type CompletionQueue = z.infer<typeof completionQueueSchema>;

export const callbackSchema = z.object({
  name: nameSchema,
  transport: nameSchema,
  registered: z.boolean(),
  /** Whose messages need it: peers that the transport has, or those that the library has it ready for. */
  serves: z.enum(['peers', 'same-host', 'other-hosts']).nullable().default(null),
  calls: countSchema.nullable(),
  events: countSchema.nullable(),
});
export type Callback = z.infer<typeof callbackSchema>;

export const connectionEventSchema = z.object({
  /** `core`, `tcp`, `pmix`, `libfabric`, `ucx`, `rdma_cm` or `verbs`. */
  layer: nameSchema.default('core'),
  /** In that layer's words. */
  event: nameSchema,
  /** In the same words for every layer, as telemetry/layout.h explains them. */
  meaning: z
    .enum([
      'note',
      'pending',
      'resolved',
      'connected',
      'accepted',
      'closed',
      'lost',
      'unreachable',
      'bad-address',
      'dropped',
      'conflict',
    ])
    .catch('note'),
  detail: nameSchema.default(''),
  tid: z.uint32(),
  /** Null where the layer knows only an address. */
  peer: rankSchema.nullable(),
  status: z.int32(),
  localAddress: nameSchema,
  remoteAddress: nameSchema,
});
export type ConnectionEvent = z.infer<typeof connectionEventSchema>;

/** A TCP socket, as the kernel sees it. */
export const socketSchema = z.object({
  state: z.enum(['listening', 'connecting', 'established', 'closing']),
  localAddress: nameSchema,
  remoteAddress: nameSchema,
  unreadBytes: countSchema,
  unacknowledgedBytes: countSchema,
  /** In a row, with no answer. */
  retransmits: countSchema,
  /** For one that retransmits: whether its peer's host answers a small packet. Null where that was not tried. */
  knock: z.enum(['pending', 'answered', 'unanswered']).nullable(),
});
export type Socket = z.infer<typeof socketSchema>;

/** One loss is ordinary. Two in a row take 0.6 s, and a lost SYN alone takes a second. */
export function isUnanswered({ state, retransmits }: Pick<Socket, 'state' | 'retransmits'>): boolean {
  return retransmits >= (state === 'connecting' ? 1 : 2);
}

/** Splits `10.0.0.1:80` or `[fd00::1]:80`. Nothing for an address of any other kind. */
export function splitAddress(address: string): { ip: string; port: number } | undefined {
  const [, four, six, port] = /^(?:(\d+\.[\d.]+)|\[([\da-f:.]+)\]):(\d+)$/.exec(address) ?? [];
  const ip = four ?? six;
  return ip === undefined ? undefined : { ip, port: Number(port) };
}

export function isLoopback(ip: string): boolean {
  return ip.startsWith('127.') || ip === '::1';
}

const FAILURES: ReadonlySet<ConnectionEvent['meaning']> = new Set([
  'lost',
  'unreachable',
  'bad-address',
  'conflict',
]);

export function isFailure({ meaning }: Pick<ConnectionEvent, 'meaning'>): boolean {
  return FAILURES.has(meaning);
}
