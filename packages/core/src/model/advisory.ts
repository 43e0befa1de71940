/** A step goes on, but something costs time or looks wrong. An advisory never ends a job, and changes no exit status. */
import type * as z from 'zod';
import { isOpen, packedFindingSchema, type Evidence } from './finding.ts';
import { countRanks, packRanks, unpackRanks } from './rank-runs.ts';

/** In order of precedence. */
export const advisoryKinds = ['message-unreceived', 'thread-waiting'] as const;
export type AdvisoryKind = (typeof advisoryKinds)[number];

/** As the log holds it. Its ids count apart from those of findings, and its kind may be a later release's. */
export const packedAdvisorySchema = packedFindingSchema.pick({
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
});
export type PackedAdvisory = z.infer<typeof packedAdvisorySchema>;

export interface Advisory extends Omit<PackedAdvisory, 'culprits' | 'evidence'> {
  culprits: number[];
  evidence: Evidence[];
}

/** What a detector says of one moment, before it is matched with what it said earlier. */
export type Advice = Pick<Advisory, 'culprits' | 'summary' | 'evidence' | 'nextStep'> & {
  kind: AdvisoryKind;
};

export function packAdvisory(advisory: Advisory): PackedAdvisory {
  const evidence = advisory.evidence.map((each) => ({ ...each, ranks: packRanks(each.ranks) }));
  return { ...advisory, culprits: packRanks(advisory.culprits), evidence };
}

export function unpackAdvisory(packed: PackedAdvisory): Advisory {
  const evidence = packed.evidence.map((each) => ({ ...each, ranks: unpackRanks(each.ranks) }));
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
