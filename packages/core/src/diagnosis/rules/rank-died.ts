import { sortRanks } from '../../formats/ranks.ts';
import { citeWaits, subject, waitersClause } from '../phrases.ts';
import type { Rule } from './rule.ts';

/** A death that the launcher has not answered by ending the job, so that the survivors hang. */
export const rankDied: Rule = (cause, observation) => {
  if (cause.type !== 'died') return undefined;
  const culprits = sortRanks(cause.ranks);
  return {
    kind: 'rank-died',
    layer: 'unknown',
    culprits,
    summary: `${subject(observation, culprits)} ended without finalizing ${waitersClause(cause.waits)}.`,
    evidence: citeWaits(observation, cause.waits),
    nextStep: `Look for the cause in the output of rank ${culprits[0]}, and in its host's kernel log.`,
  };
};
