import { sortRanks } from '../../formats/ranks.ts';
import { latestDetail } from '../../state/step-state.ts';
import { citeTroubles, peerOf } from '../below/blame.ts';
import { adviseExclusion, sharedAddressOf } from '../below/shared-address.ts';
import type { Trouble } from '../below/troubles.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, subject } from '../phrases.ts';
import type { Explanation, Rule } from './rule.ts';

export const handshakeConflict: Rule = (cause, observation) => {
  if (cause.type !== 'conflict') return undefined;
  const troubles = cause.troubles.toSorted((a, b) => a.rank - b.rank);
  const first = troubles.find(({ peer }) => peer.rank !== undefined) ?? troubles[0];
  const words = first && describe(observation, first, troubles);
  if (!words) return undefined;
  return {
    kind: 'handshake-conflict',
    ...words,
    culprits: sortRanks(troubles.flatMap(({ rank, peer }) => [rank, peer.rank ?? rank])),
    evidence: [...citeTroubles(troubles), ...citeWaits(observation, cause.waits)],
  };
};

/** Only the library can answer a request that is not its own. It is the network that takes one to the wrong rank. */
function describe(
  observation: Observation,
  first: Trouble,
  troubles: Trouble[],
): Pick<Explanation, 'layer' | 'summary' | 'nextStep'> | undefined {
  const { rank, peer, event } = first;
  if (!event) return undefined;
  const lead = subject(observation, [rank]);
  if (event.layer === 'tcp') {
    const shared = sharedAddressOf(observation, event.remoteAddress);
    const meant = peer.rank === undefined ? 'a rank of another host' : peerOf(first);
    return {
      layer: 'network',
      summary: `${lead} connected to ${event.remoteAddress} for ${meant}, but ${event.detail}: ${shared.ip} is on ${shared.owners}.`,
      nextStep: adviseExclusion(shared, latestDetail(observation.step, rank)),
    };
  }
  if (event.meaning === 'unreachable')
    return {
      layer: 'network',
      summary: `${lead}, in connecting to ${peerOf(first)}, ${event.detail}.`,
      nextStep:
        "Look for an address that two hosts have, such as a container bridge's, and keep MPI off that interface: `btl_tcp_if_include`, `UCX_NET_DEVICES` or `FI_TCP_IFACE`.",
    };
  const otherEnd = troubles.find((each) => each.rank === peer.rank && each.peer.rank === rank)?.event;
  const joined = otherEnd && otherEnd.detail !== event.detail ? `; ${peerOf(first)} ${otherEnd.detail}` : '';
  return {
    layer: 'library',
    summary: `${lead} ${event.detail}${joined}.`,
    nextStep:
      "Look for two hosts with the same address or GID. The library should have dropped the request either way: report it with this run's Markdown report.",
  };
}
