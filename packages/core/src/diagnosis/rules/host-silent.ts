import { formatHostlist } from '../../formats/hostlist.ts';
import { nameRanks } from '../../formats/ranks.ts';
import { truncate } from '../../formats/text.ts';
import type { Conclusion } from '../../model/finding.ts';
import { hostOf, stateOf } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import { agree } from '../phrases.ts';

/** It needs no wait to lead to it: silence is a finding in itself, unless the host's ranks had all ended. */
export function hostSilent(observation: Observation): Conclusion | undefined {
  const { step } = observation;
  if (!step.run.hosts.some(({ silent }) => silent)) return undefined;
  const hasEnded = (rank: number): boolean => ['finished', 'died'].includes(step.ranks.state(rank));
  const culprits = observation.ranks().filter((rank) => hostOf(step, rank)?.silent && !hasEnded(rank));
  if (culprits.length === 0) return undefined;

  const hosts = new Set(culprits.flatMap((rank) => hostOf(step, rank)?.name ?? []));
  const named = truncate(formatHostlist(hosts), 200);
  const agents = hosts.size === 1 ? `The agent on ${named} has` : `The agents on ${named} have`;
  const isWaiting = (rank: number): boolean => ['waiting', 'polling'].includes(stateOf(step, rank));
  return {
    kind: 'host-silent',
    layer: 'unknown',
    certainty: 'suspected',
    culprits,
    waiting: observation.ranks().filter((rank) => isWaiting(rank) && observation.isOverdue(rank)),
    summary: `${agents} stopped reporting, so ${nameRanks(culprits)} ${agree(culprits, 'is', 'are')} unknown, not dead.`,
    evidence: [
      {
        text: 'An agent reports four times a second, and nothing has come for over 3 s.',
        ranks: culprits,
        view: 'timeline',
      },
    ],
    nextStep: `Check that ${named} can be reached, and that the agent still runs there. Nothing that involves ${nameRanks(culprits)} can be proven until then.`,
  };
}
