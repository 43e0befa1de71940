import { sortRanks } from '../../formats/ranks.ts';
import type { Evidence } from '../../model/finding.ts';
import { citeTroubles, eventName, peerOf } from '../below/blame.ts';
import type { Trouble } from '../below/troubles.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, subject } from '../phrases.ts';
import type { Rule } from './rule.ts';

const MAX_STEPS_CITED = 6;

/** A rank that got a bad address is blamed, unless several got one for the same peer, which then published it so. */
export const addressInvalid: Rule = (cause, observation) => {
  if (cause.type !== 'bad-address') return undefined;
  const troubles = cause.troubles.toSorted((a, b) => a.rank - b.rank);
  const [first] = troubles;
  if (!first?.event) return undefined;
  const witnesses = sortRanks(troubles.map(({ rank }) => rank));
  const [peer, otherPeer] = new Set(troubles.map((trouble) => trouble.peer.rank));
  const isPeersFault = witnesses.length > 1 && peer !== undefined && otherPeer === undefined;
  return {
    kind: 'address-invalid',
    layer: 'library',
    culprits: isPeersFault ? [peer] : witnesses,
    summary: `${subject(observation, isPeersFault ? witnesses : [first.rank])} had no valid address for ${peerOf(first)} when connecting: ${eventName(first.event)}.`,
    evidence: [
      ...citeTroubles(troubles),
      ...citeOrder(observation, first),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep:
      "Have the library connect every peer at start-up, as Open MPI does with `--mca mpi_preconnect_all 1` and the benchmarks with `--preconnect`. If that cures it, lazy connection races with the exchange of addresses: report it with this run's Markdown report.",
  };
};

/** What each thread did about this peer, up to the failure. */
function citeOrder(observation: Observation, { rank, peer, event: failure }: Trouble): Evidence[] {
  const events = observation.tables(rank)?.detail.connections ?? [];
  const end = events.findLastIndex(({ tid, event }) => tid === failure?.tid && event === failure.event);
  const isRelated = (other: number | undefined): boolean => peer.rank === undefined || other === peer.rank;
  const steps = events
    .slice(0, end + 1)
    .filter((event) => event.layer !== 'tcp' && isRelated(observation.peers.of(rank, event).rank))
    .slice(-MAX_STEPS_CITED);
  if (steps.length < 2) return [];
  const order = steps.map((event) => `thread ${event.tid} ${eventName(event)}`).join('; ');
  return [{ text: `On rank ${rank}, in this order: ${order}.`, ranks: [rank], view: 'connections' }];
}
