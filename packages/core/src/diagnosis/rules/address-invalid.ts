import { sortRanks } from '../../formats/ranks.ts';
import type { ConnectionEvent } from '../../model/fabric.ts';
import type { Evidence } from '../../model/finding.ts';
import { latestDetail } from '../../state/step-state.ts';
import { citeTroubles, eventName, peerOf } from '../below/blame.ts';
import { lookUpsOf } from '../below/look-ups.ts';
import type { Trouble } from '../below/troubles.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, subject } from '../phrases.ts';
import type { Rule } from './rule.ts';

const MAX_STEPS_CITED = 8;
const MAX_THREADS_NAMED = 8;

/** A rank that got a bad address is blamed, unless several got one for the same peer, which then published it so. */
export const addressInvalid: Rule = (cause, observation) => {
  if (cause.type !== 'bad-address') return undefined;
  // Other threads may still have been looking the peer up when one failed.
  const isLookUp = ({ event }: Trouble): number => Number(event?.layer === 'pmix');
  const troubles = cause.troubles.toSorted((a, b) => isLookUp(a) - isLookUp(b) || a.rank - b.rank);
  const [first] = troubles;
  if (!first?.event) return undefined;
  const witnesses = sortRanks(troubles.map(({ rank }) => rank));
  const [peer, otherPeer] = new Set(troubles.map((trouble) => trouble.peer.rank));
  const isPeersFault = witnesses.length > 1 && peer !== undefined && otherPeer === undefined;
  const steps = stepsBefore(observation, first);
  const isInInit = /^MPI_(Init|Session_init)/.test(observation.step.ranks.call(first.rank) ?? '');
  return {
    kind: 'address-invalid',
    layer: 'library',
    culprits: isPeersFault ? [peer] : witnesses,
    summary: `${subject(observation, isPeersFault ? witnesses : [first.rank])} had no valid address for ${peerOf(first)} when connecting: ${eventName(first.event)}.${describeThreads(steps)}`,
    evidence: [
      ...citeTroubles(troubles),
      ...citeOrder(first.rank, steps),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep: isInInit
      ? "The exchange of addresses failed while MPI started. Check that the launcher's PMI suits the library, and that every rank has the same library and settings."
      : "Have the library connect every peer at start-up, as Open MPI does with `--mca mpi_preconnect_mpi 1` and the benchmarks with `--preconnect`. If that cures it, lazy connection races with the exchange of addresses: report it with this run's Markdown report.",
  };
};

/** What the rank's threads did to connect to this peer, up to the failure. */
function stepsBefore(
  { step, peers }: Observation,
  { rank, peer, event: failure }: Trouble,
): ConnectionEvent[] {
  const events = latestDetail(step, rank)?.connections ?? [];
  const lookUps = lookUpsOf(events);
  const peerOfStep = (event: ConnectionEvent) =>
    peers.of(rank, event).rank ?? lookUps.get(event)?.peer ?? undefined;
  const end = events.findLastIndex(
    (each) =>
      each.tid === failure?.tid &&
      each.event === failure.event &&
      each.status === failure.status &&
      peerOfStep(each) === peer.rank,
  );
  const last = events[end];
  if (!last) return [];
  // Other keys are looked up for other ends.
  const [key = ''] = (last.layer === 'pmix' ? last : lookUps.get(last))?.detail.split(' ') ?? [];
  const isRelated = (event: ConnectionEvent): boolean =>
    event.layer !== 'tcp' &&
    (peer.rank === undefined ? event.tid === last.tid : peerOfStep(event) === peer.rank) &&
    (event.layer !== 'pmix' || event.detail.startsWith(key));
  return events.slice(0, end + 1).filter(isRelated);
}

function describeThreads(steps: ConnectionEvent[]): string {
  const failed = steps.at(-1)?.tid;
  const others = [...new Set(steps.map(({ tid }) => tid))].filter((tid) => tid !== failed);
  if (others.length === 0) return '';
  const more = others.length - MAX_THREADS_NAMED;
  const list = others.slice(0, MAX_THREADS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
  return ` It failed in thread ${failed}, after ${others.length > 1 ? 'threads' : 'thread'} ${list} had also begun to connect to that rank.`;
}

function citeOrder(rank: number, steps: ConnectionEvent[]): Evidence[] {
  if (steps.length < 2) return [];
  const order = steps
    .slice(-MAX_STEPS_CITED)
    .map((event) => `thread ${event.tid} ${eventName(event)}`)
    .join('; ');
  return [{ text: `On rank ${rank}, in this order: ${order}.`, ranks: [rank], view: 'connections' }];
}
