/** A step goes on, but something costs time or looks wrong. An advisory never ends a job, and changes no exit status. */
import * as z from 'zod';
import { isOpen, packedFindingSchema, packEvidence, unpackEvidence, type Evidence } from './finding.ts';
import { limits } from './limits.ts';
import { countRanks, packRanks, unpackRanks } from './rank-runs.ts';
import { countSchema, listOf, nameSchema, textSchema } from './scalars.ts';
import { timeSummarySchema } from './time.ts';

/** They tell what a step's time went into, which stays true once it has finished. */
const timeAdvisoryKinds = ['cpu-shared', 'link-slow', 'rank-slow', 'job-slowed'] as const;

export const isOfTime = ({ kind }: { kind: string }): boolean =>
  timeAdvisoryKinds.some((each) => each === kind);

/** In order of precedence. */
export const advisoryKinds = ['message-unreceived', 'thread-waiting', ...timeAdvisoryKinds] as const;
export type AdvisoryKind = (typeof advisoryKinds)[number];

/** What `job-slowed` goes on comparing with, once the time entries from before have been thinned away. */
const slowdownSchema = z.object({
  /** On the clock of the step's history. */
  sinceMs: countSchema,
  isGradual: z.boolean(),
  usualCallsPerSecond: countSchema,
  /** The time over which it took a pace to hold. */
  spanMs: countSchema,
  /** The calls among which that pace is kept. */
  places: timeSummarySchema.shape.places,
  /** What changed then, as a clause. */
  change: textSchema,
});
export type Slowdown = z.infer<typeof slowdownSchema>;

/** As the log holds it. Its ids count apart from those of findings, and its kind may be a later release's. */
export const packedAdvisorySchema = packedFindingSchema
  .pick({
    id: true,
    step: true,
    kind: true,
    status: true,
    culprits: true,
    summary: true,
    evidence: true,
    nextStep: true,
    openedAt: true,
    withdrawnAt: true,
  })
  .extend({
    /** Those that it blames, each by evidence of its own. The hosts of its culprits are not blamed for that. */
    hosts: listOf(nameSchema, limits.hostsPerRun).optional(),
    slowdown: slowdownSchema.optional(),
  });
export type PackedAdvisory = z.infer<typeof packedAdvisorySchema>;

export interface Advisory extends Omit<PackedAdvisory, 'culprits' | 'evidence'> {
  culprits: number[];
  evidence: Evidence[];
}

/** What a detector says of one moment, before it is matched with what it said earlier. */
export interface Advice extends Pick<
  Advisory,
  'culprits' | 'hosts' | 'slowdown' | 'summary' | 'evidence' | 'nextStep'
> {
  kind: AdvisoryKind;
}

export function packAdvisory(advisory: Advisory): PackedAdvisory {
  const evidence = advisory.evidence.map(packEvidence);
  return { ...advisory, culprits: packRanks(advisory.culprits), evidence };
}

export function unpackAdvisory(packed: PackedAdvisory): Advisory {
  const evidence = packed.evidence.map(unpackEvidence);
  return { ...packed, culprits: unpackRanks(packed.culprits), evidence };
}

/** A few bytes can name millions of ranks, so they are counted before they are unpacked. */
export function countAdvisoryRanks({ culprits, evidence }: PackedAdvisory): number {
  return countRanks([culprits, ...evidence.map(({ ranks }) => ranks)].flat());
}

/** Open before withdrawn, then by precedence. */
export function rankAdvisories(advisories: readonly Advisory[]): Advisory[] {
  const precedenceOf = ({ kind }: Advisory): number => {
    const index = advisoryKinds.findIndex((each) => each === kind);
    return index === -1 ? advisoryKinds.length : index;
  };
  return advisories.toSorted(
    (a, b) => Number(isOpen(b)) - Number(isOpen(a)) || precedenceOf(a) - precedenceOf(b) || a.id - b.id,
  );
}
