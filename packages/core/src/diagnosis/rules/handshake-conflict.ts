import { sortRanks } from '../../formats/ranks.ts';
import { citeTroubles, peerOf } from '../below/blame.ts';
import { citeWaits, subject } from '../phrases.ts';
import type { Rule } from './rule.ts';

export const handshakeConflict: Rule = (cause, observation) => {
  if (cause.type !== 'conflict') return undefined;
  const troubles = cause.troubles.toSorted((a, b) => a.rank - b.rank);
  const [first] = troubles;
  if (!first?.event) return undefined;
  const otherEnd = troubles.find(({ rank, peer }) => rank === first.peer.rank && peer.rank === first.rank);
  const joined =
    otherEnd?.event && otherEnd.event.detail !== first.event.detail
      ? `; ${peerOf(first)} ${otherEnd.event.detail}`
      : '';
  // Only the library can answer a request that is not its own. It is the network that takes one to the wrong rank.
  const isMisrouted = first.event.layer === 'tcp' || first.event.meaning === 'unreachable';
  const lead = isMisrouted
    ? `${subject(observation, [first.rank])}, in connecting to ${peerOf(first)},`
    : subject(observation, [first.rank]);
  return {
    kind: 'handshake-conflict',
    layer: isMisrouted ? 'network' : 'library',
    culprits: sortRanks(troubles.flatMap(({ rank, peer }) => [rank, peer.rank ?? rank])),
    summary: `${lead} ${first.event.detail}${isMisrouted ? '' : joined}.`,
    evidence: [...citeTroubles(troubles), ...citeWaits(observation, cause.waits)],
    nextStep: isMisrouted
      ? "Look for an address that two hosts have, such as a container bridge's, and keep MPI off that interface: `btl_tcp_if_include`, `UCX_NET_DEVICES` or `FI_TCP_IFACE`."
      : "Look for two hosts with the same address or GID. The library should have dropped the request either way: report it with this run's Markdown report.",
  };
};
