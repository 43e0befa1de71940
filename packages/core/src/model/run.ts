/** The parts of a run, other than its ranks and findings. */
import * as z from 'zod';
import { runEndSchema } from './ending.ts';
import { limits } from './limits.ts';
import {
  countSchema,
  listOf,
  nameSchema,
  rankSchema,
  runIdSchema,
  stepIdSchema,
  textSchema,
  wallTimeSchema,
} from './scalars.ts';

const commandSchema = listOf(textSchema, limits.commandWords);

/** Patterns that overrule how the program is told from its libraries. */
export const codeRuleSchema = z.object({
  ownCode: listOf(nameSchema, limits.codePatterns),
  libraries: listOf(nameSchema, limits.codePatterns),
});
export type CodeRule = z.infer<typeof codeRuleSchema>;

/** What is known of a run when it starts. */
export const runMetaSchema = z.object({
  id: runIdSchema,
  name: nameSchema,
  command: commandSchema,
  directory: textSchema,
  startedAt: wallTimeSchema,
  stallAfterMs: z.number().positive(),
  codeRule: codeRuleSchema.optional(),
});
export type RunMeta = z.infer<typeof runMetaSchema>;

/** How a step is connected to other MPI worlds. `connects` is through a port or a socket, to processes that could be anywhere. */
export const stepLinkSchema = z.enum(['spawned', 'spawns', 'connects']).catch('connects');
export type StepLink = z.infer<typeof stepLinkSchema>;

/** One MPI world of a run. In what an agent reports, the id and the outcome are of its own host's ranks. */
export const stepInfoSchema = z.object({
  id: stepIdSchema,
  /** The launcher's name for it, which joins its ranks across hosts. Null where no rank could tell. */
  key: nameSchema.nullable(),
  size: z.int().min(1).max(limits.ranks),
  library: nameSchema,
  /** Of each of its programs, with `:` between them. */
  command: commandSchema,
  /** Null while it runs. */
  outcome: runEndSchema.shape.outcome.nullable(),
  /** At its end, since only some steps keep their ranks. */
  watchedRanks: countSchema,
  links: listOf(stepLinkSchema, 8).optional(),
  /** Only in an agent's report: its host has a launcher's tasks and no MPI, so they are ranks only if another host has the step. */
  isTentative: z.boolean().optional(),
  /** Its ranks and its history are not kept. */
  isTotalsOnly: z.boolean().optional(),
  /** It may be stuck, and the last attempt to diagnose it failed. */
  isUndiagnosed: z.boolean().optional(),
});
export type StepInfo = z.infer<typeof stepInfoSchema>;

export const warningSchema = z.object({
  step: stepIdSchema.optional(),
  rank: rankSchema.nullable(),
  text: textSchema,
});
export type Warning = z.infer<typeof warningSchema>;

/** What somebody wrote for whoever looks at the run next. */
export const noteSchema = z.object({ person: nameSchema, at: wallTimeSchema, text: textSchema });
export type Note = z.infer<typeof noteSchema>;

/** The end of the command's output. `end` counts all that it has written, in UTF-16 units. */
export const outputSchema = z.object({ end: countSchema, text: z.string().max(limits.outputLength) });
export type Output = z.infer<typeof outputSchema>;

/** What a hub has asked of an agent. It is stored before it is sent, and carried out at most once. */
export const orderSchema = z.object({
  id: nameSchema,
  kind: nameSchema,
  /** Null for whoever reports on the run. */
  host: nameSchema.nullable(),
  person: nameSchema,
  askedAt: wallTimeSchema,
  /** `unknown`: no answer has come, and it may or may not have been carried out. */
  state: z.enum(['asked', 'done', 'failed', 'unknown']).catch('unknown'),
  problem: textSchema.nullable(),
});
export type Order = z.infer<typeof orderSchema>;

/** What one kind of run has besides, such as a benchmark's results. Only the code for its `kind` reads the value. */
export const attachmentSchema = z.object({
  id: nameSchema,
  kind: nameSchema,
  /** Whose agent gave it. Null for the coordinator and the hub. */
  host: nameSchema.nullable(),
  value: z.unknown(),
});
export type Attachment = z.infer<typeof attachmentSchema>;
