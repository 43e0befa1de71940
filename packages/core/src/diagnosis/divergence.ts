/** Where ranks first made one collective from different places. Correct programs do so too, so this is only ever evidence. */
import { countUp } from '../collections/lists.ts';
import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import type { Communicator } from '../model/detail.ts';
import type { Evidence } from '../model/finding.ts';
import { addMember, oldestKnown, pastCollective, ranksOf, type Member } from './call-groups.ts';
import type { Collective } from './collectives.ts';
import type { Observation } from './observation.ts';
import { offsetIn } from './site-names.ts';

const MAX_COMMUNICATORS_COMPARED = 4;
const MAX_PLACES_CITED = 3;

interface Divergence {
  /** The suspect first. */
  members: [Member, ...Member[]];
  sequence: number;
  oldest: number;
  /** One side also uses the other's line at some time. A line that only one ever uses is most often a branch for a root. */
  isOutOfStep: boolean;
}

/** Compares the suspects with the other ranks. Of `stuck`'s communicator any difference is told, and of others only being out of step. */
export function citeDivergence(
  observation: Observation,
  suspects: readonly number[],
  stuck?: Collective,
): Evidence[] {
  const own =
    stuck?.communicator && findDivergence(observation, suspects, stuck.communicator, stuck.sequence);
  const others = (observation.tables(suspects[0] ?? -1)?.detail.communicators ?? [])
    .filter(({ id, longHistory }) => longHistory && id !== stuck?.communicator?.id)
    .toSorted((a, b) => (b.longHistory?.order.length ?? 0) - (a.longHistory?.order.length ?? 0))
    .slice(0, MAX_COMMUNICATORS_COMPARED)
    .map((each) => findDivergence(observation, suspects, each, each.sequence + 1));
  const found = [own, ...others].find((each) => each?.isOutOfStep) ?? own;
  return found ? [{ text: describe(found), ranks: sortRanks(suspects), view: 'waits' }] : [];
}

const siteAt = ({ communicator }: Member, sequence: number): string | null =>
  pastCollective(communicator, sequence)?.site ?? null;

/** A site whose source line has yet to arrive is not known to differ from one that has its line. */
function differ(a: string | null, b: string | null): boolean {
  if (a === null || b === null || a === b) return false;
  const [one, other] = [offsetIn(a), offsetIn(b)];
  return one === undefined ? other === undefined : other !== undefined && one !== other;
}

function findDivergence(
  observation: Observation,
  suspects: readonly number[],
  compared: Communicator,
  before: number,
): Divergence | undefined {
  const program = observation.traits(suspects[0] ?? -1)?.program;
  // Ranks of another program share no line with these.
  const suspected = new Uint8Array(observation.step.size);
  for (const rank of suspects) suspected[rank] = 1;
  const [otherSuspects, rest]: [Member[], Member[]] = [[], []];
  let suspect: Member | undefined;
  for (const rank of observation.members.of(compared)?.known ?? []) {
    const communicator =
      observation.traits(rank)?.program === program && observation.entry(rank, compared.id);
    if (!communicator) continue;
    const isSuspected = suspected[rank] === 1;
    if (isSuspected && !suspect) suspect = { ranks: [rank], communicator };
    else addMember(isSuspected ? otherSuspects : rest, rank, communicator);
  }
  const others = rest.length > 0 ? rest : otherSuspects;
  const [other] = others;
  if (!suspect || !other) return undefined;

  const oldest = Math.max(1, oldestKnown(suspect.communicator), oldestKnown(other.communicator));
  const end = Math.min(before, suspect.communicator.sequence + 1);
  const numbers = countUp(Math.max(0, end - oldest)).map((index) => oldest + index);
  const differing = numbers.filter((number) =>
    others.every((each) => differ(siteAt(suspect, number), siteAt(each, number))),
  );
  const usedBy = (member: Member): Set<string | null> =>
    new Set(numbers.map((number) => siteAt(member, number)));
  const [bySuspect, byOther] = [usedBy(suspect), usedBy(other)];
  const outOfStep = differing.find(
    (number) => byOther.has(siteAt(suspect, number)) || bySuspect.has(siteAt(other, number)),
  );
  const sequence = outOfStep ?? differing[0];
  return sequence === undefined
    ? undefined
    : {
        members: [suspect, ...otherSuspects, ...rest],
        sequence,
        oldest,
        isOutOfStep: outOfStep !== undefined,
      };
}

function describe({ members, sequence, oldest, isOutOfStep }: Divergence): string {
  const [{ communicator }] = members;
  const places = [...groupBy(members, (each) => siteAt(each, sequence))]
    .filter(([site]) => site !== null)
    .slice(0, MAX_PLACES_CITED)
    .map(([site, alike]) => `${nameRanks(sortRanks(ranksOf(alike)))} from ${site}`);
  const within = oldest > 1 ? `, as far back as number ${oldest},` : '';
  const how = isOutOfStep ? 'fell out of step' : 'differed';
  return `The call sites${within} first ${how} at collective number ${sequence} of ${communicator.sequence} on ${communicator.name}: ${pastCollective(communicator, sequence)?.call} was called by ${places.join(', and by ')}. The cause may lie just before that, though correct programs can differ so too.`;
}
