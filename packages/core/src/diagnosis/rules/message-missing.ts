import { sortRanks } from '../../formats/ranks.ts';
import { countOf, formatCount } from '../../formats/units.ts';
import type { Evidence } from '../../model/finding.ts';
import type { Observation } from '../observation.ts';
import { citeWaits, isCollective, subject, tagName, waitingCall, waitVerb, whereabouts } from '../phrases.ts';
import { withoutListening } from '../polls.ts';
import { patternOf } from '../tables.ts';
import type { Wait } from '../waits.ts';
import type { Rule } from './rule.ts';

/** The sender went on, to a collective or to its end. One that waits for a message itself is only a link in a chain. */
export const messageMissing: Rule = (cause, observation) => {
  if (cause.type !== 'knot' && cause.type !== 'finalized') return undefined;
  const inCollective = new Set(
    cause.waits.filter((wait) => isCollective(wait.operation)).map((wait) => wait.rank),
  );
  const missing: { wait: Wait; sender: number }[] = [];
  for (const wait of withoutListening(cause.waits)) {
    const { on, operation } = wait;
    if (on.type !== 'rank' || (operation.kind !== 'receive' && operation.kind !== 'probe')) continue;
    if (inCollective.has(on.rank) || observation.hasFinalized(on.rank))
      missing.push({ wait, sender: on.rank });
  }
  const [first] = missing.toSorted((a, b) => a.sender - b.sender || a.wait.rank - b.wait.rank);
  if (!first) return undefined;

  const { wait, sender } = first;
  return {
    kind: 'message-missing',
    layer: 'application',
    culprits: sortRanks(missing.map((each) => each.sender)),
    summary:
      `${subject(observation, [sender])} ${whereabouts(observation, sender)} without having sent the message ` +
      `with ${tagName(wait.operation.tag)} that rank ${wait.rank} ${waitVerb(wait)} for in ${waitingCall(wait)}.`,
    evidence: [
      ...citeWaits(
        observation,
        missing.map((each) => each.wait),
      ),
      ...citeCounts(observation, wait, sender),
    ],
    nextStep: `Find the path on which rank ${sender} skips its send to rank ${wait.rank}, or check whether rank ${wait.rank} expects one message too many.`,
  };
};

function citeCounts(observation: Observation, { rank, operation }: Wait, sender: number): Evidence[] {
  const pattern = patternOf(operation);
  const tables = observation.tables(sender);
  if (!pattern || !tables || tables.foldedOver({ ...pattern, peer: rank })) return [];
  const { sent } = tables.counts({ ...pattern, peer: rank });
  const text =
    sent === 0
      ? `Rank ${sender} has never sent rank ${rank} such a message.`
      : `Rank ${sender} has sent ${countOf(sent, 'such message')} to rank ${rank}, which expects number ${formatCount(sent + 1)}.`;
  return [{ text, ranks: sortRanks([sender, rank]) }];
}
