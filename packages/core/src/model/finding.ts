import * as z from 'zod';
import { limits } from './limits.ts';
import { rankSchema, textSchema, wallTimeSchema } from './scalars.ts';

/** In order of precedence: where several findings are open, the first is the likeliest root cause. */
export const findingKinds = [
  'rank-died',
  'rank-stopped',
  'handshake-conflict',
  'address-invalid',
  'peer-unreachable',
  'progress-missing',
  'host-silent',
  'transport-stall',
  'teardown-stall',
  'message-mismatch',
  'collective-mismatch',
  'message-missing',
  'deadlock',
  'rank-busy',
] as const;
export type FindingKind = (typeof findingKinds)[number];

const ranksSchema = z.array(rankSchema).max(limits.ranks);

const evidenceSchema = z.object({
  text: textSchema,
  ranks: ranksSchema,
  /** The dashboard's view that shows it. Without one, it is in the ranks' own tables. */
  view: z
    .enum(['waits', 'timeline', 'queues', 'callbacks', 'connections', 'stacks', 'output', 'settings'])
    .optional(),
  /** It quotes the job's output, which may hold anything, and so stays out of a report for others. */
  quotesOutput: z.boolean().optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const findingSchema = z.object({
  /** Counts from 1 within a run. */
  id: z.int().min(1),
  kind: z.enum(findingKinds),
  layer: z.enum(['application', 'library', 'network', 'host', 'unknown']),
  certainty: z.enum(['proven', 'suspected']),
  status: z.enum(['open', 'withdrawn']),
  culprits: ranksSchema,
  waiting: ranksSchema,
  summary: textSchema,
  evidence: z.array(evidenceSchema).max(limits.evidence),
  nextStep: textSchema,
  /** It tells why a run failed, and was made after its end. */
  isPostMortem: z.boolean().optional(),
  openedAt: wallTimeSchema,
  withdrawnAt: wallTimeSchema.nullable(),
});
export type Finding = z.infer<typeof findingSchema>;

/** What the diagnosis says of one moment, before it is matched with what it said earlier. */
export type Conclusion = Omit<Finding, 'id' | 'status' | 'openedAt' | 'withdrawnAt'>;

export function isOpen(finding: Finding): boolean {
  return finding.status === 'open';
}

export function shownIn(view: NonNullable<Evidence['view']>, evidence: Evidence[]): Evidence[] {
  return evidence.map((each) => ({ ...each, view }));
}
