/** What agents and hubs say to each other. docs/architecture.md describes the conversation. */
import { decode, encode } from '@msgpack/msgpack';
import { z } from 'zod';
import { messageOf, parseAs, RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { benchPlanSchema, factSchema, runMetaSchema, samplesSchema } from '../model/run.ts';
import { countSchema, nameSchema, rankSchema, runIdSchema, textSchema } from '../model/scalars.ts';

export const PROTOCOL_VERSION = 1;
export const AGENT_PATH = '/agent';

/** How to reach a rank of a benchmark. It lets the bearer connect, so it is passed on and never stored. */
const addressSchema = z.object({
  type: z.literal('address'),
  run: runIdSchema,
  rank: rankSchema,
  address: z.string().regex(/^[0-9a-f]{0,1024}$/),
});

const agentMessageSchema = z.discriminatedUnion('type', [
  /** The first message. Its shape is the same in every version, so that a mismatch can be explained. */
  z.object({ type: z.literal('hello'), protocol: z.int(), host: nameSchema.min(1), version: nameSchema }),
  /** Starts or resumes a run. The hub answers `stored`. */
  z.object({
    type: z.literal('open'),
    meta: runMetaSchema,
    /** `watch` diagnoses its job itself, so that it needs no shared hub, and sends its findings as facts. */
    diagnosedBy: z.enum(['hub', 'sender']),
  }),
  /** Facts numbered from `seq`. */
  z.object({
    type: z.literal('facts'),
    run: runIdSchema,
    seq: z.int().min(1),
    facts: z.array(factSchema).max(1024),
  }),
  z.object({ type: z.literal('samples'), run: runIdSchema, samples: samplesSchema }),
  /** The agent has no more to say of the run. */
  z.object({ type: z.literal('close'), run: runIdSchema }),
  /** The agent runs benchmarks for this hub. */
  z.object({ type: z.literal('offer') }),
  /** Answers `check`, with why this host cannot run its share. */
  z.object({ type: z.literal('checked'), run: runIdSchema, problem: textSchema.nullable() }),
  addressSchema,
  /** Asks for the address of a rank on another host, whenever the hub has it. */
  z.object({ type: z.literal('lookup'), run: runIdSchema, rank: rankSchema }),
]);
export type AgentMessage = z.infer<typeof agentMessageSchema>;

const hubMessageSchema = z.discriminatedUnion('type', [
  /** The hub has stored this host's facts up to `seq`. */
  z.object({ type: z.literal('stored'), run: runIdSchema, seq: countSchema }),
  /** Asks for a fresh look at every rank, answered by samples that name the round. */
  z.object({ type: z.literal('observe'), run: runIdSchema, round: countSchema }),
  /** The ranks on somebody's screen, whose tables should travel even while they run. */
  z.object({
    type: z.literal('focus'),
    run: runIdSchema,
    ranks: z.array(rankSchema).max(limits.focusedRanks),
  }),
  z.object({ type: z.literal('stop'), run: runIdSchema, person: nameSchema }),
  /** Every host is asked before any is told to launch. */
  z.object({ type: z.literal('check'), run: runIdSchema, plan: benchPlanSchema }),
  z.object({ type: z.literal('launch'), meta: runMetaSchema, plan: benchPlanSchema }),
  addressSchema,
  /** The benchmark has failed on some host, so the other ranks would only wait. */
  z.object({ type: z.literal('abandon'), run: runIdSchema }),
  /** The hub closes the connection after this. */
  z.object({ type: z.literal('refused'), reason: textSchema }),
]);
export type HubMessage = z.infer<typeof hubMessageSchema>;

export type BenchOrder = Extract<HubMessage, { type: 'check' | 'launch' | 'address' | 'abandon' }>;

export function isBenchOrder(message: HubMessage): message is BenchOrder {
  return ['check', 'launch', 'address', 'abandon'].includes(message.type);
}

export function encodeMessage(message: AgentMessage | HubMessage): Uint8Array {
  return encode(message);
}

export function decodeAgentMessage(frame: Uint8Array): AgentMessage {
  return parseAs(agentMessageSchema, unpack(frame), "the agent's message");
}

export function decodeHubMessage(frame: Uint8Array): HubMessage {
  return parseAs(hubMessageSchema, unpack(frame), "the hub's message");
}

function unpack(frame: Uint8Array): unknown {
  try {
    // The decoder allocates an array at its declared length, and every element takes a byte at least.
    return decode(frame, { maxArrayLength: Math.min(frame.length, limits.ranks), maxMapLength: 64 });
  } catch (error) {
    throw new RankwatchError('malformed', `the frame is not MessagePack: ${messageOf(error)}`, error);
  }
}
