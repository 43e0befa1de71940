import * as z from 'zod';
import { limits } from './limits.ts';
import { countRanks, packRanks, rankRunsSchema, unpackRanks } from './rank-runs.ts';
import { listOf, stepIdSchema, textSchema, wallTimeSchema } from './scalars.ts';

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
  'job-blocked',
  'rank-busy',
] as const;
export type FindingKind = (typeof findingKinds)[number];

const evidenceViews = [
  'waits',
  'timeline',
  'queues',
  'callbacks',
  'connections',
  'stacks',
  'output',
  'settings',
  'time',
] as const;

const evidenceSchema = z.object({
  text: textSchema,
  ranks: rankRunsSchema,
  /** The dashboard's view that shows it. Without one, it is in the ranks' own tables. */
  view: z.enum(evidenceViews).optional().catch(undefined),
  /** It quotes the job's output, which may hold anything, and so stays out of a report for others. */
  quotesOutput: z.boolean().optional(),
});
export type PackedEvidence = z.infer<typeof evidenceSchema>;
export type Evidence = Omit<PackedEvidence, 'ranks'> & { ranks: number[] };

/** A finding as the log and a run's state hold it, with its ranks as ranges. What a later release adds to it reads as the weakest claim. */
export const packedFindingSchema = z.object({
  /** Counts from 1 within a run. */
  id: z.int().min(1),
  step: stepIdSchema,
  /** One of `findingKinds`, or of a later release's. */
  kind: z.string().regex(/^[a-z][a-z0-9-]{0,63}$/),
  layer: z.enum(['application', 'library', 'network', 'host', 'unknown']).catch('unknown'),
  certainty: z.enum(['proven', 'suspected']).catch('suspected'),
  status: z.enum(['open', 'withdrawn']),
  culprits: rankRunsSchema,
  waiting: rankRunsSchema,
  summary: textSchema,
  evidence: listOf(evidenceSchema, limits.evidence),
  nextStep: textSchema,
  /** It tells why a step failed, and was made after its end. */
  isPostMortem: z.boolean().optional(),
  openedAt: wallTimeSchema,
  withdrawnAt: wallTimeSchema.nullable(),
});
export type Finding = z.infer<typeof packedFindingSchema>;

/** With its ranks one by one, as reports and the API give it. */
export interface UnpackedFinding extends Omit<Finding, 'culprits' | 'waiting' | 'evidence'> {
  culprits: number[];
  waiting: number[];
  evidence: Evidence[];
}

/** What the diagnosis says of one moment, before it is matched with what it said earlier. */
export type Conclusion = Omit<UnpackedFinding, 'id' | 'step' | 'status' | 'openedAt' | 'withdrawnAt'> & {
  kind: FindingKind;
};

type RankFields = 'culprits' | 'waiting' | 'evidence';

export const packEvidence = (each: Evidence): PackedEvidence => ({ ...each, ranks: packRanks(each.ranks) });
export const unpackEvidence = (each: PackedEvidence): Evidence => ({
  ...each,
  ranks: unpackRanks(each.ranks),
});

/** Also packs a conclusion. */
export function packFinding<Whole extends Pick<UnpackedFinding, RankFields>>(
  finding: Whole,
): Omit<Whole, RankFields> & Pick<Finding, RankFields> {
  const { culprits, waiting, evidence } = finding;
  return {
    ...finding,
    culprits: packRanks(culprits),
    waiting: packRanks(waiting),
    evidence: evidence.map(packEvidence),
  };
}

export function unpackFinding(finding: Finding): UnpackedFinding {
  const { culprits, waiting, evidence } = finding;
  return {
    ...finding,
    culprits: unpackRanks(culprits),
    waiting: unpackRanks(waiting),
    evidence: evidence.map(unpackEvidence),
  };
}

/** A few bytes can name millions of ranks, which a report then lists. */
export function countFindingRanks({ culprits, waiting, evidence }: Finding): number {
  return evidence.reduce(
    (sum, { ranks }) => sum + countRanks(ranks),
    countRanks(culprits) + countRanks(waiting),
  );
}

export function isOpen(finding: Pick<Finding, 'status'>): boolean {
  return finding.status === 'open';
}

export function shownIn(view: NonNullable<Evidence['view']>, evidence: Evidence[]): Evidence[] {
  return evidence.map((each) => ({ ...each, view }));
}
