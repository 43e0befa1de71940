import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import { formatBytes, formatCount } from '../../formats/units.ts';
import type { Evidence } from '../../model/finding.ts';
import { pastCollective, type CallGroup } from '../call-groups.ts';
import { countMissing, type Collective } from '../collectives.ts';
import { citeDivergence } from '../divergence.ts';
import { Graph } from '../graph.ts';
import { groupBy } from '../../collections/memo.ts';
import type { Observation } from '../observation.ts';
import {
  agree,
  citeWaits,
  postingCall,
  sharedCall,
  subject,
  waitersClause,
  whereabouts,
} from '../phrases.ts';
import type { Wait } from '../waits.ts';
import type { Explanation, Rule } from './rule.ts';

const MAX_GROUPS_CITED = 6;

export const collectiveMismatch: Rule = (cause, observation) => {
  if (cause.type === 'disagreement')
    return (
      explainCounts(observation, cause.collective, cause.waits) ??
      explainDisagreement(observation, cause.collective, cause.waits)
    );
  if (cause.type === 'finalized') return explainFinalized(observation, cause.waits);
  return cause.type === 'knot' ? explainCycle(observation, cause.waits) : undefined;
};

const base = { kind: 'collective-mismatch', layer: 'application' } as const;

const placeOf = ({ sequence, communicator }: Collective): string =>
  `collective number ${sequence} on ${communicator?.name}`;

function collectivesOf(waits: Wait[]): Map<Collective, Wait[]> {
  const groups = groupBy(waits, ({ on }) => (on.type === 'collective' ? on.collective : undefined));
  return new Map(
    [...groups].flatMap(([collective, alike]) => (collective ? [[collective, alike] as const] : [])),
  );
}

/** A member that may have entered unseen is blamed only if no other can be, which is never so in a proof. */
function findSkippers({ absent, surelyAbsent }: Collective, isStuck: (rank: number) => boolean): number[] {
  const sure = [...surelyAbsent].filter(isStuck);
  return sure.length > 0 ? sure : [...absent].filter(isStuck);
}

/** Either end's count may be the wrong one, unless all receivers agree. */
function explainCounts(
  observation: Observation,
  collective: Collective,
  waits: Wait[],
): Explanation | undefined {
  const [wait] = waits;
  if (!collective.countMismatch || !wait) return undefined;
  const { surplus, ends } = collective.countMismatch;
  const difference = `${Math.abs(surplus)} bytes ${surplus > 0 ? 'more' : 'less'} than`;
  const call = sharedCall(
    wait.operation,
    waits.map(({ rank }) => rank),
    waits,
  );
  const what = ends
    ? `${subject(observation, [ends.sender])} sends ${difference} ${nameRanks(ends.receivers)} ${agree(ends.receivers, 'expects', 'expect')} of it`
    : surplus === 0
      ? 'The members do not send each other what they expect'
      : `In all, the members send ${difference} they expect`;
  return {
    ...base,
    culprits: ends
      ? [ends.sender, ...(ends.receivers.length === 1 ? ends.receivers : [])]
      : collective.members.known,
    summary: `${what} in ${call}, ${placeOf(collective)}.`,
    evidence: citeWaits(observation, waits),
    nextStep: `Make each count that a member sends in ${wait.operation.call} equal the count that its receiver gives for it.`,
  };
}

/** The minority is blamed, and everybody where there is no majority. */
function explainDisagreement(
  observation: Observation,
  collective: Collective,
  waits: Wait[],
): Explanation | undefined {
  const [largest, ...others] = collective.callGroups;
  const odd = others.at(-1);
  if (!largest || !odd) return undefined;
  // Members that are not known could be on either side.
  const isTie = (others[0]?.ranks.length ?? 0) + collective.members.unknownCount >= largest.ranks.length;
  const showsRoots = odd.call === largest.call && odd.bytes === null;
  const { sequence } = collective;
  const [current, later] = [
    waits.filter(({ operation }) => operation.sequence === sequence),
    waits.filter(({ operation }) => operation.sequence !== sequence),
  ];
  const describe = ({ call, root, bytes, ranks }: CallGroup): string => {
    const members = new Set(ranks);
    const own = collective.entered.find((each) => each.ranks.some((rank) => members.has(rank)))?.communicator;
    const site =
      current.find((wait) => members.has(wait.rank))?.operation.site ??
      (own && pastCollective(own, sequence)?.site) ??
      null;
    const difference =
      bytes === null
        ? showsRoots && root !== null
          ? ` with root ${root}`
          : ''
        : ` with ${formatBytes(bytes)}`;
    return sharedCall({ call, site }, ranks, current) + difference;
  };
  const stalled = later.length > 0 ? `; ${waitersClause(observation, later).replace(/^while/, 'now')}` : '';
  return {
    ...base,
    culprits: (isTie ? collective.callGroups : others).flatMap((callGroup) => callGroup.ranks),
    summary: `${subject(observation, odd.ranks)} called ${describe(odd)} where ${nameRanks(largest.ranks)} called ${describe(largest)}, as ${placeOf(collective)}${stalled}.`,
    evidence: [
      ...collective.callGroups.slice(0, MAX_GROUPS_CITED).map((callGroup): Evidence => ({
        text: `${capitalize(nameRanks(callGroup.ranks))} called ${describe(callGroup)} as ${placeOf(collective)}.`,
        ranks: sortRanks(callGroup.ranks),
        view: 'waits',
      })),
      ...citeWaits(observation, later),
      ...citeDivergence(observation, odd.ranks, collective),
    ],
    nextStep: showsRoots
      ? `Give ${odd.call} the same root on every member.`
      : odd.bytes === null
        ? `Find the branch that ${nameRanks(odd.ranks)} ${agree(odd.ranks, 'takes', 'take')} differently: all members must make the same collective calls in the same order.`
        : `Give ${odd.call} the same count and datatype on every member: ${nameRanks(odd.ranks)} passed ${odd.bytes} bytes, and ${nameRanks(largest.ranks)} passed ${largest.bytes}.`,
  };
}

/** `MPI_Finalize` is a last collective, so here too the minority is blamed. */
function explainFinalized(observation: Observation, waits: Wait[]): Explanation | undefined {
  const [[collective, alike] = []] = collectivesOf(waits);
  if (!collective || !alike?.[0]) return undefined;
  const finalized = findSkippers(collective, (rank) => observation.hasFinalized(rank));
  const entered = collective.members.known.filter((rank) => !collective.absent.has(rank));
  if (entered.length >= finalized.length || finalized.length < countMissing(collective)) {
    return explainSkip(observation, { collective, waits: alike, skippers: finalized }, []);
  }
  return {
    ...base,
    culprits: entered,
    summary: `${subject(observation, entered)} called ${sharedCall(alike[0].operation, entered, alike)} where ${nameRanks(finalized)} went on to MPI_Finalize, as ${placeOf(collective)}.`,
    evidence: [
      ...citeWaits(observation, alike),
      citeMembers(collective),
      ...citeDivergence(observation, entered, collective),
    ],
    nextStep: `Find why ${nameRanks(entered)} ${agree(entered, 'makes', 'make')} a collective call that the other members do not.`,
  };
}

interface Skip {
  collective: Collective;
  waits: Wait[];
  skippers: number[];
}

/** Collectives on different communicators wait for each other's members. The smallest absent set is blamed. */
function explainCycle(observation: Observation, waits: Wait[]): Explanation | undefined {
  const inCycle = skipsInCycle(collectivesOf(waits));
  if (inCycle.length === 0) return undefined;
  const lineOf = new Map(waits.map(({ rank, thread }) => [rank, thread.operations[0]?.site ?? null]));
  const atLine = groupBy(lineOf.values(), (site) => site);
  // One line of a script can be several MPI calls. Of equally few absent members, those that are alone on their line are the odd ones.
  const companyOf = ({ skippers: [skipper = -1] }: Skip): number => {
    const site = lineOf.get(skipper);
    return site ? (atLine.get(site)?.length ?? 1) : 1;
  };
  const compare = (a: Skip, b: Skip): number =>
    countMissing(a.collective) - countMissing(b.collective) || companyOf(a) - companyOf(b);
  const skips = inCycle.toSorted(compare);
  const [first, ...others] = skips;
  const explanation =
    first &&
    explainSkip(
      observation,
      first,
      others.flatMap((skip) => skip.waits),
    );
  if (!explanation) return undefined;
  const tied = skips.filter((skip) => compare(skip, first) === 0);
  return { ...explanation, culprits: tied.flatMap((skip) => skip.skippers) };
}

function skipsInCycle(collectives: Map<Collective, Wait[]>): Skip[] {
  const nodes = [...collectives];
  const waitingIn = new Map(
    nodes.flatMap(([, waits], node) => waits.map(({ rank }) => [rank, node] as const)),
  );
  const graph = new Graph();
  for (const [{ absent }] of nodes)
    graph.add(
      'all',
      [...absent].flatMap((rank) => waitingIn.get(rank) ?? []),
    );

  const cycle = new Set<number | undefined>(graph.findKnots()[0]);
  return nodes
    .filter((_, node) => cycle.has(node))
    .map(([collective, waits]) => ({
      collective,
      waits,
      skippers: findSkippers(collective, (rank) => cycle.has(waitingIn.get(rank))),
    }));
}

function explainSkip(
  observation: Observation,
  { collective, waits, skippers }: Skip,
  otherWaits: Wait[],
): Explanation | undefined {
  const [wait] = waits;
  const [skipper] = sortRanks(skippers);
  if (!wait || skipper === undefined) return undefined;
  const instead = agree(skippers, 'it', `rank ${skipper}`);
  return {
    ...base,
    culprits: skippers,
    summary: `${subject(observation, skippers)} never entered ${postingCall(wait)}, ${placeOf(collective)}; ${instead} ${whereabouts(observation, skipper)}.`,
    evidence: [
      ...citeWaits(observation, [...waits, ...otherWaits]),
      citeMembers(collective),
      ...citeDivergence(observation, skippers, collective),
    ],
    nextStep: `Find the branch on which ${nameRanks(skippers)} ${agree(skippers, 'skips', 'skip')} this call: every member of a communicator must enter each of its collectives.`,
  };
}

function citeMembers({ communicator, members, absent }: Collective): Evidence {
  const { known, unknownCount } = members;
  const unknown = unknownCount > 0 ? `, and ${formatCount(unknownCount)} not known` : '';
  return {
    text: `The members of ${communicator?.name} are world ${nameRanks(known)}${unknown}; absent: ${nameRanks(absent)}.`,
    ranks: sortRanks(absent),
    view: 'waits',
  };
}
