import { nameRanks } from '../../formats/ranks.ts';
import { stallLimit } from '../phrases.ts';
import type { Rule } from './rule.ts';

export const teardownStall: Rule = (cause, observation) => {
  if (cause.type !== 'teardown') return undefined;
  return {
    kind: 'teardown-stall',
    layer: 'unknown',
    culprits: cause.ranks,
    summary: `Every rank has called MPI_Finalize, but after ${stallLimit(observation)} it has not returned on ${nameRanks(cause.ranks)}.`,
    evidence: [{ text: "The program's clean-up callbacks have returned on every rank.", ranks: [] }],
    nextStep:
      'Look for requests that were never completed. If there are none, try another transport or library version.',
  };
};
