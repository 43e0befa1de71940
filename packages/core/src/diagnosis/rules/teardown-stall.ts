import { nameRanks } from '../../formats/ranks.ts';
import { capitalize } from '../../formats/text.ts';
import type { RankDetail } from '../../model/detail.ts';
import type { Evidence } from '../../model/finding.ts';
import { citeSystemCalls } from '../outside-evidence.ts';
import { agree, stallLimit } from '../phrases.ts';
import type { Rule } from './rule.ts';

export const teardownStall: Rule = (cause, observation) => {
  if (cause.type !== 'teardown') return undefined;
  const { ranks } = cause;
  const call = observation.step.ranks.call(ranks[0] ?? 0) ?? 'MPI_Finalize';
  const cite = (
    holds: (detail: RankDetail) => boolean | undefined,
    one: string,
    several: string,
  ): Evidence[] => {
    const found = ranks.filter((rank) =>
      [observation.tables(rank)?.detail].some((detail) => detail && holds(detail)),
    );
    return found.length > 0
      ? [{ text: `${capitalize(nameRanks(found))} ${agree(found, one, several)}.`, ranks: found }]
      : [];
  };
  const unfinished = cite(
    ({ requests }) => requests.some(({ active }) => active),
    'has requests that it never completed',
    'have requests that they never completed',
  );
  const alone = cite(
    hasClosedAll,
    'waits on, though every peer has disconnected',
    'wait on, though every peer has disconnected',
  );
  return {
    kind: 'teardown-stall',
    layer: alone.length > 0 && unfinished.length === 0 ? 'library' : 'unknown',
    culprits: ranks,
    summary: `Every rank has called ${call}, but after ${stallLimit(observation)} it has not returned on ${nameRanks(ranks)}.`,
    evidence: [
      ...(call === 'MPI_Finalize'
        ? [{ text: "The program's clean-up callbacks have returned on every rank.", ranks: [] }]
        : []),
      ...unfinished,
      ...alone,
      ...cite(
        ({ connections }) =>
          connections?.some(({ layer, meaning }) => layer === 'pmix' && meaning === 'pending'),
        "is in the launcher's fence",
        "are in the launcher's fence",
      ),
      ...citeSystemCalls(observation, ranks),
    ],
    nextStep:
      'Look for requests that were never completed. If there are none, the stacks show where the library waits; try another transport or version.',
  };
};

/** Only the core names the peer of every connection that it opens and closes. */
function hasClosedAll({ connections }: RankDetail): boolean {
  const last = new Map(
    connections
      ?.filter(({ layer, meaning }) => layer === 'core' && meaning !== 'note')
      .map(({ peer, meaning }) => [peer, meaning]),
  );
  return last.size > 0 && [...last.values()].every((meaning) => meaning === 'closed');
}
