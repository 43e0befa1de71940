/** What agents and hubs say to each other. docs/architecture.md describes the conversation. */
import * as z from 'zod';
import { inventorySchema } from '../fleet/inventory.ts';
import { jobPlanSchema, outputSchema } from '../jobs/job.ts';
import { messageOf, parseAs, RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { benchPlanSchema, factSchema, runMetaSchema, samplesSchema } from '../model/run.ts';
import { countSchema, nameSchema, rankSchema, runIdSchema, textSchema } from '../model/scalars.ts';
import { rowOf, summaryOf } from './summary-rows.ts';

export const PROTOCOL_VERSION = 1;
export const AGENT_PATH = '/agent';

/** How to reach a rank of a benchmark. It lets the bearer connect, so it is passed on and never stored. */
const addressSchema = z.object({
  type: z.literal('address'),
  run: runIdSchema,
  rank: rankSchema,
  address: z.string().regex(/^[0-9a-f]{0,1024}$/),
});

/** How an agent reaches the process that diagnoses a run. It lets the bearer in, so it is never stored by a hub. */
export const ticketSchema = z.object({
  addresses: z
    .array(z.string().regex(/^\w[\w.:-]{0,252}$/))
    .min(1)
    .max(32),
  port: z.int().min(1).max(65_535),
  secret: z.string().regex(/^[0-9a-f]{64}$/),
});
export type Ticket = z.infer<typeof ticketSchema>;

/** A ticket's secret is a pre-shared key, with which each end proves itself to the other. */
export const DOOR_TLS = {
  ciphers: 'ECDHE-PSK-AES128-CBC-SHA256:ECDHE-PSK-CHACHA20-POLY1305',
  maxVersion: 'TLSv1.2',
} as const;

const agentMessageSchema = z.discriminatedUnion('type', [
  /** The first message. Its shape is the same in every version, so that a mismatch can be explained. */
  z.object({ type: z.literal('hello'), protocol: z.int(), host: nameSchema.min(1), version: nameSchema }),
  /** Starts or resumes a run. The hub answers `stored`. */
  z.object({
    type: z.literal('open'),
    meta: runMetaSchema,
    /** `watch` diagnoses its job itself, so that it needs no shared hub, and sends its findings as facts. */
    diagnosedBy: z.enum(['hub', 'sender']),
    /** Whose ranks these are. Standing agents of the same user can watch those on their hosts. */
    uid: z.uint32().optional(),
  }),
  /** Facts numbered from `seq`. */
  z.object({
    type: z.literal('facts'),
    run: runIdSchema,
    seq: z.int().min(1),
    facts: z.array(factSchema).max(1024),
  }),
  z.object({
    type: z.literal('samples'),
    run: runIdSchema,
    samples: samplesSchema.extend({
      summaries: z.custom<unknown[]>(Array.isArray).transform((rows) => rows.map(summaryOf)),
    }),
    /** Set by a sender that passes on what other hosts have told it. */
    of: z.object({ host: nameSchema.min(1), silent: z.boolean() }).optional(),
  }),
  z.object({ type: z.literal('output'), run: runIdSchema, output: outputSchema }),
  /** Answers `peers`. */
  z.object({ type: z.literal('invite'), run: runIdSchema, ticket: ticketSchema }),
  /** The agent has no more to say of the run. */
  z.object({ type: z.literal('close'), run: runIdSchema }),
  /** The agent stands by to run benchmarks for this hub, and whatever else it says here. */
  z.object({
    type: z.literal('offer'),
    uid: z.uint32().optional(),
    allowsCommands: z.boolean().optional(),
    hasSlurm: z.boolean().optional(),
    /** The same for hosts that run on the same processors, as containers on one machine do. */
    processors: nameSchema.optional(),
  }),
  z.object({ type: z.literal('inventory'), inventory: inventorySchema }),
  /** Answers `check` and `submit`, with why this host cannot do it. */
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
  /** Each agent takes the stacks of those that are its own, and sends them as samples. */
  z.object({
    type: z.literal('stacks'),
    run: runIdSchema,
    ranks: z.array(rankSchema).max(limits.stacksPerRequest),
  }),
  z.object({ type: z.literal('stop'), run: runIdSchema, person: nameSchema }),
  /** Every host is asked before any is told to launch. */
  z.object({
    type: z.literal('check'),
    run: runIdSchema,
    plan: benchPlanSchema,
    /** The run's ranks on this host's processors: those of earlier hosts, and all. */
    company: z.object({ ranksBefore: countSchema, ranksInAll: countSchema }),
  }),
  z.object({ type: z.literal('launch'), meta: runMetaSchema, plan: benchPlanSchema }),
  addressSchema,
  /** The run is being ended, or is a benchmark that has failed on some host. */
  z.object({ type: z.literal('abandon'), run: runIdSchema }),
  /** The host has a share of this benchmark, and has not said that it ended. */
  z.object({ type: z.literal('resume'), meta: runMetaSchema, plan: benchPlanSchema }),
  /** Ends the `resume` and `follow` orders that answer an offer. */
  z.object({ type: z.literal('briefed') }),
  z.object({ type: z.literal('submit'), meta: runMetaSchema, job: jobPlanSchema }),
  /** Once the hub has stored the job's run, and again on every new connection until it ends. */
  z.object({ type: z.literal('follow'), meta: runMetaSchema, job: jobPlanSchema }),
  /** Standing agents on other hosts could watch this run's ranks, given a ticket. */
  z.object({ type: z.literal('peers'), run: runIdSchema }),
  /** A null ticket takes the invitation back. */
  z.object({ type: z.literal('invite'), meta: runMetaSchema, ticket: ticketSchema.nullable() }),
  /** The job's command has ended. The agent takes a last look and leaves. */
  z.object({ type: z.literal('release'), run: runIdSchema, endsRanks: z.boolean() }),
  /** The hub closes the connection after this. */
  z.object({ type: z.literal('refused'), reason: textSchema }),
]);
export type HubMessage = z.infer<typeof hubMessageSchema>;

/** The messages of these types. */
export type Order<Type extends HubMessage['type']> = Extract<HubMessage, { type: Type }>;

/** Both Node and browsers have these, and this package takes the types of neither. */
declare const TextEncoder: new () => { encode(text: string): Uint8Array };
declare const TextDecoder: new () => { decode(bytes: Uint8Array): string };
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** A frame is JSON, which the engine itself reads faster than a library reads any binary form. */
export function encodeMessage(message: AgentMessage | HubMessage): Uint8Array {
  const sent =
    message.type === 'samples'
      ? { ...message, samples: { ...message.samples, summaries: message.samples.summaries.map(rowOf) } }
      : message;
  return encoder.encode(JSON.stringify(sent));
}

export function decodeAgentMessage(frame: Uint8Array): AgentMessage {
  return parseAs(agentMessageSchema, unpack(frame), "the agent's message");
}

export function decodeHubMessage(frame: Uint8Array): HubMessage {
  return parseAs(hubMessageSchema, unpack(frame), "the hub's message");
}

function unpack(frame: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(frame));
  } catch (error) {
    throw new RankwatchError('malformed', `the frame is not JSON: ${messageOf(error)}`, error);
  }
}
