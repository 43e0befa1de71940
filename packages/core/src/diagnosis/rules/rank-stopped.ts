import { sortRanks } from '../../formats/ranks.ts';
import { hostOf } from '../../state/step-state.ts';
import { agree, citeWaits, subject, waitersClause } from '../phrases.ts';
import type { Rule } from './rule.ts';

export const rankStopped: Rule = (cause, observation) => {
  if (cause.type !== 'stopped') return undefined;
  const { step } = observation;
  const culprits = sortRanks(cause.ranks);
  const [first = 0] = culprits;
  return {
    kind: 'rank-stopped',
    layer: 'host',
    culprits,
    summary: `${subject(observation, culprits)} ${agree(culprits, 'is', 'are')} stopped by a signal or a debugger ${waitersClause(observation, cause.waits)}.`,
    evidence: citeWaits(observation, cause.waits),
    nextStep: `Detach the debugger, or resume rank ${first} with \`kill -CONT ${step.ranks.get(first).pid}\` on ${hostOf(step, first)?.name}.`,
  };
};
