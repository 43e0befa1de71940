/** What agents and coordinators say to each other. docs/architecture.md describes the conversation. */
import * as z from 'zod';
import { inventorySchema } from '../fleet/inventory.ts';
import { decodeEvent } from '../log/encoding.ts';
import { activityRequestSchema, activitySchema } from '../model/activity.ts';
import { errorCodes } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { soughtSchema } from '../model/outline.ts';
import { rankRunsSchema } from '../model/rank-runs.ts';
import { noteSchema, runMetaSchema } from '../model/run.ts';
import { countSchema, listOf, nameSchema, runIdSchema, stepIdSchema, textSchema } from '../model/scalars.ts';
import { foldedReadingSchema } from '../model/folded-reading.ts';
import type { Endpoint } from './connection.ts';
import { rollOutSchema } from '../site/policy.ts';
import { siteOriginSchema } from '../site/site-run.ts';

/** The versions that this release speaks. The oldest rises only past those of the release before. */
export const PROTOCOL = { oldest: 2, newest: 2 } as const;

export const AGENT_PATH = '/agent';

/** How one host's agent reaches a run's own coordinator. It lets the bearer in, so no hub or log ever stores it. */
export const joinKeySchema = z.object({
  addresses: listOf(z.string().regex(/^\w[\w.:-]{0,252}$/), 32),
  port: z.int().min(1).max(65_535),
  secret: z.string().regex(/^[0-9a-f]{64}$/),
});
export type JoinKey = z.infer<typeof joinKeySchema>;

const message = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> => z.object({ type: z.literal(type), ...shape });

const run = runIdSchema;

const refusalSchema = z.object({ code: z.enum(errorCodes).catch('unavailable'), reason: textSchema });
export type Refusal = z.infer<typeof refusalSchema>;

/** For one kind of run, such as a benchmark, whose own code reads the body. */
const extensionSchema = message('extension', { run, body: z.unknown() });

export const helloSchema = message('hello', {
  protocol: z.int(),
  oldestProtocol: z.int().optional(),
  host: nameSchema.min(1),
  version: nameSchema,
});

export const agentMessageSchema = z.discriminatedUnion('type', [
  /** The first message. Its shape is the same in every version, so that a mismatch can be explained. */
  helloSchema,
  /** Starts or resumes a run, and is answered by `stored`. With `isLog` the sender has the run's log, and otherwise its own host's report. */
  message('open', {
    meta: runMetaSchema,
    isLog: z.boolean(),
    uid: z.uint32().optional(),
    /** From a site agent, whose id for the run is only its own. It has the hub's if it has been told it. */
    site: siteOriginSchema.extend({ hubRun: run.nullable() }).optional(),
    /** From a `watch` whose ranks this host's site agent has too. */
    isInSiteJob: z.boolean().optional(),
  }),
  message('events', {
    run,
    events: listOf(z.unknown()).transform((all) =>
      all.flatMap((each, index) => decodeEvent(each, `event ${index}`) ?? []),
    ),
    /** Only the last frame of a batch has these: how far the batch goes, and the observation round that it answers. */
    end: z.object({ seq: countSchema, answered: countSchema, wantsStored: z.boolean() }).nullable(),
  }),
  /** Answers the message of that name. */
  message('activity', { run, step: stepIdSchema, activity: activitySchema }),
  /** Every few seconds, and at the step's end. */
  message('time', { run, step: stepIdSchema, reading: foldedReadingSchema }),
  /** The sender has no more to say of the run. */
  message('close', { run }),
  /** The agent stands by to launch for this hub. */
  message('offer', {
    uid: z.uint32().optional(),
    allowsCommands: z.boolean(),
    hasSlurm: z.boolean(),
    /** It launches nothing, and watches every user's ranks. */
    isSite: z.boolean().optional(),
    /** The same for hosts that run on the same processors, as containers on one machine do. */
    processors: nameSchema.optional(),
  }),
  message('inventory', { inventory: inventorySchema }),
  /** Answers `check`, `launch` and `stop`. A refusal says that nothing was done, and `isUnknown` that nobody can tell. */
  message('answer', {
    run,
    order: nameSchema,
    refusal: refusalSchema.nullable(),
    isUnknown: z.boolean().default(false),
  }),
  /** Ranks of a run have appeared on a standing agent's host, with this tag in the name of their folder. */
  message('join', { run, tag: nameSchema }),
  /** Answers `join`. */
  message('key', { run, host: nameSchema, key: joinKeySchema }),
  extensionSchema,
]);
export type AgentMessage = z.infer<typeof agentMessageSchema>;

export const stepRanksSchema = z.object({
  step: stepIdSchema,
  ranks: rankRunsSchema,
  /** Only in a focus: they are rows of a list, so their whole summaries are wanted, and not their tables. */
  isListed: z.boolean().optional(),
});
export type StepRanks = z.infer<typeof stepRanksSchema>;

/** The `kind` of the plan says which of the agent's services reads it. */
const launchShape = { order: nameSchema, meta: runMetaSchema, kind: nameSchema, plan: z.unknown() };

export const hubMessageSchema = z.discriminatedUnion('type', [
  /** Answers `hello`, with the newest version that both speak. */
  message('welcome', { protocol: z.int() }),
  /** All events up to `seq` are safely stored. */
  message('stored', { run, seq: countSchema }),
  /** Asks for a fresh look at every rank, answered by a batch that names the round. */
  message('observe', { run, round: countSchema }),
  /** The ranks on somebody's screen, whose tables should travel even while they run. */
  message('focus', { run, focus: listOf(stepRanksSchema, limits.focusedRanks) }),
  /** Asks for what outlines leave out: the whole tables of these ranks as they now stand, and what is sought until the next `pull`. */
  message('pull', { run, ...stepRanksSchema.shape, sought: soughtSchema }),
  /** Each agent takes the stacks of those that are its own, and sends them as samples. */
  message('stacks', { run, step: stepIdSchema, ranks: rankRunsSchema }),
  /** Asks what a step that keeps moving does. An agent may take its time, and an older one never answers. */
  message('activity', { run, step: stepIdSchema, request: activityRequestSchema }),
  /** To the sender of a log: its owner looks at the source, which should now be sent too. */
  message('source', { run }),
  /** To the sender of a log, for the recordings that it writes. Each is sent again on every new connection. */
  message('note', { run, note: noteSchema }),
  /** The run is being ended. The agent takes a last look, and keeps that. */
  message('freeze', { run }),
  /** The run's command has ended. The agent takes a last look and leaves. */
  message('release', { run, endsRanks: z.boolean() }),
  /** Asks whether the host could launch this. Nothing is started. */
  message('check', launchShape),
  /** Sent on every new connection until the run ends. Only the agent that passed the check starts anything, and once. */
  message('launch', launchShape),
  /** Sent on every new connection until it is answered. */
  message('stop', { run, order: nameSchema, person: nameSchema }),
  /** Ends the orders that answer an offer. */
  message('synced', {}),
  /** The run's user has standing agents on other hosts, which may ask to join. */
  message('peers', { run }),
  /** Passes a `join` on to the run's sender, with the name of the host that the hub vouches for. */
  message('join', { run, host: nameSchema, tag: nameSchema }),
  message('key', { meta: runMetaSchema, key: joinKeySchema }),
  /** To a site agent, after its offer and at every change. */
  message('roll-out', { rollOut: rollOutSchema }),
  /** To a site agent, for each live run that has its host. */
  message('resume', { origin: siteOriginSchema, hubRun: run }),
  /** Comes before the `stored` that answers a site agent's `open`. */
  message('assigned', { run, hubRun: run, stallAfterMs: runMetaSchema.shape.stallAfterMs }),
  /** Of that run alone. With no run, the hub closes the connection after this. */
  message('refused', { run: run.optional(), ...refusalSchema.shape }),
  extensionSchema,
]);
export type HubMessage = z.infer<typeof hubMessageSchema>;

export type FromAgent<Type extends AgentMessage['type']> = Extract<AgentMessage, { type: Type }>;
/** What an agent says of a run that it has opened. */
export type RunReport = FromAgent<'events' | 'activity' | 'time' | 'extension'>;
export type FromHub<Type extends HubMessage['type']> = Extract<HubMessage, { type: Type }>;

export type AgentEndpoint = Endpoint<AgentMessage, HubMessage>;
export type HubEndpoint = Endpoint<HubMessage, AgentMessage>;
