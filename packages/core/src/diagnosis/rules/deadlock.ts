import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { countOf, formatBytes } from '../../formats/units.ts';
import type { Evidence } from '../../model/finding.ts';
import { isSend } from '../../model/operation.ts';
import { groupBy } from '../../collections/memo.ts';
import type { Observation } from '../observation.ts';
import { citeSystemCalls } from '../outside-evidence.ts';
import {
  agree,
  citeWaits,
  inRankOrder,
  isCollective,
  isInSameCall,
  sizeName,
  subject,
  tagName,
  waitingCall,
  waitVerb,
  whereabouts,
} from '../phrases.ts';
import { withoutListening } from '../polls.ts';
import { patternOf } from '../tables.ts';
import type { Wait } from '../waits.ts';
import { findNearMisses, type NearMiss } from './message-mismatch.ts';
import type { Explanation, Rule } from './rule.ts';

const MAX_COUNTS_CITED = 4;

export const deadlock: Rule = (cause, observation) => {
  if (cause.type !== 'knot' && cause.type !== 'finalized') return undefined;
  const waits = inRankOrder(withoutListening(cause.waits));
  const wildcards = waits.filter((wait) => wait.on.type === 'any-sender');
  const pointToPoint = waits.filter((wait) => !isCollective(wait.operation));
  return (
    explainWildcard(observation, wildcards) ??
    explainCycle(
      observation,
      pointToPoint.length > 0 ? pointToPoint : waits,
      findNearMisses(observation, cause.waits),
    )
  );
};

const base = { kind: 'deadlock', layer: 'application' } as const;

function explainCycle(
  observation: Observation,
  waits: readonly Wait[],
  misses: NearMiss[],
): Explanation | undefined {
  const [first] = waits;
  if (!first) return undefined;
  const culprits = sortRanks(
    waits.map(({ rank }) => rank).concat(waits.map(({ rank, on }) => (on.type === 'rank' ? on.rank : rank))),
  );
  const send = waits.find((wait) => isSend(wait.operation));
  return {
    ...base,
    culprits,
    summary: describeCycle(observation, first, waits, culprits),
    evidence: [
      ...citeWaits(observation, waits),
      ...(send ? citeLargestSent(observation, send) : []),
      ...citeNearMiss(misses),
      ...citeLockedThreads(observation, culprits),
    ],
    nextStep: send
      ? 'Post the receives before the sends, or use MPI_Sendrecv or MPI_Isend: a send may block until it is received, and large ones do.'
      : 'Have one of these ranks send before it receives, or use MPI_Sendrecv or MPI_Irecv.',
  };
}

function describeCycle(
  observation: Observation,
  first: Wait,
  waits: readonly Wait[],
  culprits: number[],
): string {
  const who = subject(observation, culprits);
  const sending = isSend(first.operation) ? ` to send ${sizeName(first.operation.bytes)}` : '';
  const waiters = sortRanks(waits.map((wait) => wait.rank));
  const outsider = culprits.find((rank, index) => rank !== waiters[index]);
  if (outsider !== undefined) {
    const wait = waits.find(({ on }) => on.type === 'rank' && on.rank === outsider) ?? first;
    return `${subject(observation, [wait.rank])} ${waitVerb(wait)} in ${waitingCall(wait)} to send ${sizeName(wait.operation.bytes)} to rank ${outsider}, which ${whereabouts(observation, outsider)} with no receive posted for it.`;
  }
  if (culprits.length === 1) return `${who} waits for itself in ${waitingCall(first)}${sending}.`;
  const cycle = `${who} wait for ${culprits.length === 2 ? 'each other' : 'one another in a cycle'}`;
  const other = waits.find((wait) => !isInSameCall(wait, first));
  return other
    ? `${cycle}: rank ${first.rank} in ${waitingCall(first)}${sending}, and rank ${other.rank} in ${waitingCall(other)}.`
    : `${cycle}, ${culprits.length === 2 ? 'both' : 'all'} in ${waitingCall(first)}${sending}.`;
}

/** Shows why the program worked until now. */
function citeLargestSent(observation: Observation, wait: Wait): Evidence[] {
  const { rank, operation } = wait;
  if (operation.kind !== 'send') return [];
  observation.wantWhole(rank);
  const earlier = wait.thread.recent.filter((each) => each.kind === 'send' && each.peer === operation.peer);
  const largest = Math.max(...earlier.map((each) => each.bytes ?? 0));
  if (earlier.length === 0 || largest >= (operation.bytes ?? 0)) return [];
  const library = observation.traits(rank)?.library || 'the library';
  const text = `Rank ${rank}'s recent sends to rank ${operation.peer} returned at up to ${formatBytes(largest)}; ${library} holds a send of ${sizeName(operation.bytes)} until it is received.`;
  return [{ text, ranks: [rank] }];
}

function citeNearMiss([miss]: NearMiss[]): Evidence[] {
  if (!miss) return [];
  const text = `The send of rank ${miss.sender} and the receive of rank ${miss.wait.rank} differ only in ${miss.channel.comm === miss.wait.operation.comm ? 'tag' : 'communicator'}: either one is wrong, or they come in the wrong order.`;
  return [{ text, ranks: sortRanks([miss.sender, miss.wait.rank]) }];
}

function citeLockedThreads(observation: Observation, culprits: number[]): Evidence[] {
  const ranks = culprits.filter((rank) => {
    const detail = observation.traits(rank);
    return (
      detail?.threadLevel === 'multiple' &&
      detail.outsideThreads?.some((each) => each.usesMpi && each.activity === 'locked')
    );
  });
  const text = `On ${nameRanks(ranks)}, a thread outside MPI waits for a lock or another thread, and may be the one that should send.`;
  return ranks.length > 0 ? [{ text, ranks }, ...citeSystemCalls(observation, ranks)] : [];
}

function explainWildcard(observation: Observation, waits: Wait[]): Explanation | undefined {
  const [first] = waits;
  if (!first) return undefined;
  const receivers = sortRanks(waits.map((wait) => wait.rank));
  const tallies = tallySenders(observation, first);
  const short = shortSenders(tallies);
  const hint = short
    ? `; ${nameRanks(short.ranks)} sent ${countOf(short.sent, 'message')}, fewer than the others`
    : '';
  return {
    ...base,
    culprits: [...receivers, ...(short?.ranks ?? [])],
    summary: `${subject(observation, receivers)} ${agree(receivers, waitVerb(first), 'wait')} in ${waitingCall(first)} for ${tagName(first.operation.tag)} from any rank, but every possible sender is blocked or has finalized${hint}.`,
    evidence: [
      ...citeWaits(observation, waits),
      ...tallies.slice(0, MAX_COUNTS_CITED).map(({ sent, ranks }) => ({
        text: `From ${nameRanks(ranks)}, rank ${first.rank} was sent ${countOf(sent, 'such message')}${agree(ranks, '', ' each')}.`,
        ranks,
      })),
    ],
    nextStep: short
      ? `Find why ${nameRanks(short.ranks)} sent fewer messages than rank ${first.rank} expects.`
      : `Compare how many messages rank ${first.rank} expects with how many the others send.`,
  };
}

interface Tally {
  sent: number;
  ranks: number[];
}

/** How many matching messages each other member sent, fewest first. Empty if some counts were folded away. */
function tallySenders(observation: Observation, { rank, operation, on }: Wait): Tally[] {
  const pattern = patternOf(operation);
  if (!pattern || on.type !== 'any-sender') return [];
  const outgoing = { ...pattern, peer: rank };
  const senders = on.members.known.filter((member) => member !== rank);
  if (senders.some((sender) => observation.tables(sender)?.foldedOver(outgoing))) return [];
  return [...groupBy(senders, (sender) => observation.tables(sender)?.counts(outgoing).sent ?? 0)]
    .map(([sent, ranks]) => ({ sent, ranks: sortRanks(ranks) }))
    .toSorted((a, b) => a.sent - b.sent);
}

/** Only where all the others agree on a count, as they do not in a work queue. */
function shortSenders([fewest, rest, ...more]: Tally[]): Tally | undefined {
  return fewest && rest && more.length === 0 && fewest.ranks.length < rest.ranks.length ? fewest : undefined;
}
