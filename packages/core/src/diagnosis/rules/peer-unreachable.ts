import { nameRanks } from '../../formats/ranks.ts';
import { describeRetransmits } from '../../formats/outside.ts';
import { blameFor, citePorts, citeTroubles, eventName, hostsOf, peerOf, type Blame } from '../below/blame.ts';
import type { Trouble } from '../below/troubles.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, subject } from '../phrases.ts';
import type { Rule } from './rule.ts';

export const peerUnreachable: Rule = (cause, observation) => {
  if (cause.type !== 'unreachable') return undefined;
  // An event names the step that failed, where a socket only shows that nothing comes back.
  const troubles = cause.troubles.toSorted((a, b) => weightOf(b) - weightOf(a) || a.rank - b.rank);
  const [first] = troubles;
  if (!first) return undefined;
  const blame = blameFor(observation, troubles);
  const hosts = hostsOf(observation, troubles);
  const how = first.event
    ? eventName(first.event)
    : `a socket ${first.socket && describeRetransmits(first.socket)}`;
  return {
    kind: 'peer-unreachable',
    layer: 'network',
    culprits: blame.culprits,
    summary: `${whoCannotReach(observation, troubles, first, blame)}: ${how}.`,
    evidence: [
      ...citeTroubles(troubles),
      ...citePorts(
        observation,
        troubles.flatMap(({ rank, peer }) => [rank, peer.rank ?? rank]),
      ),
      ...citeWaits(observation, cause.waits),
    ],
    nextStep: `Check the link, the routes and the firewall of ${blame.host?.name ?? hosts}, and that MPI uses the right interface. \`rankwatch bench pairs --hosts '${hosts}'\` tests the fabric without MPI.`,
  };
};

const weightOf = ({ event }: Trouble): number => (event ? (event.layer === 'rdma_cm' ? 2 : 1) : 0);

function whoCannotReach(
  observation: Observation,
  troubles: Trouble[],
  first: Trouble,
  { host, rank, culprits }: Blame,
): string {
  if (host)
    return `${host.name}, with ${nameRanks(culprits)}, cannot be reached from ${hostsOf(observation, troubles, host)}`;
  if (rank === undefined) return `${subject(observation, [first.rank])} cannot reach ${peerOf(first)}`;
  const others = troubles
    .flatMap((each) => [each.rank, each.peer.rank ?? rank])
    .filter((each) => each !== rank);
  return `${subject(observation, [rank])} cannot be reached from ${nameRanks(others)}`;
}
