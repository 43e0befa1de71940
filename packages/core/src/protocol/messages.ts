/** What agents and hubs say to each other. docs/architecture.md describes the conversation. */
import { decode, encode } from '@msgpack/msgpack';
import { z } from 'zod';
import { messageOf, parseAs, RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { factSchema, runMetaSchema, samplesSchema } from '../model/run.ts';
import { countSchema, nameSchema, rankSchema, runIdSchema, textSchema } from '../model/scalars.ts';

export const PROTOCOL_VERSION = 1;
export const AGENT_PATH = '/agent';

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
  /** The hub closes the connection after this. */
  z.object({ type: z.literal('refused'), reason: textSchema }),
]);
export type HubMessage = z.infer<typeof hubMessageSchema>;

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
