import { sortRanks } from '../../formats/ranks.ts';
import { isSend } from '../../model/operation.ts';
import type { Observation } from '../observation.ts';
import { agree, citeWaits, isCollective, stallLimit, subject, waitingCall } from '../phrases.ts';
import type { Wait } from '../waits.ts';
import type { Rule } from './rule.ts';

const partnersOf = ({ on }: Wait): number[] => (on.type === 'library' ? on.partners : []);

/** The program has done its part. Slow cannot be told from stuck here, so this is never proven. */
export const transportStall: Rule = (cause, observation) => {
  if (cause.type !== 'stalled') return undefined;
  const waits = cause.waits.toSorted(
    (a, b) => Number(isSend(a.operation)) - Number(isSend(b.operation)) || a.rank - b.rank,
  );
  const [first] = waits;
  if (!first) return undefined;
  const transfers = waits.filter((wait) => !isCollective(wait.operation));
  const isFileCall = first.operation.call.startsWith('MPI_File_');
  return {
    kind: 'transport-stall',
    layer: isFileCall ? 'host' : 'unknown',
    culprits: sortRanks([...waits.map((wait) => wait.rank), ...transfers.flatMap(partnersOf)]),
    summary: describe(observation, first, waits),
    evidence: citeWaits(observation, waits),
    nextStep: isFileCall
      ? 'Check the file system. If calls this long are normal, raise --stall-after.'
      : 'Check the network between these ranks, and try another transport. If calls this long are normal, raise --stall-after.',
  };
};

function describe(observation: Observation, first: Wait, waits: Wait[]): string {
  const alike = waits.filter((wait) => waitingCall(wait) === waitingCall(first)).map((wait) => wait.rank);
  const lead = `${subject(observation, alike)} ${agree(alike, 'has', 'have')} been in ${waitingCall(first)} for over ${stallLimit(observation)}`;
  const [partner] = partnersOf(first);
  if (partner === undefined) return `${lead}, slow or stalled; what the call waits for is not observable.`;
  if (isCollective(first.operation))
    return `${lead} although every member has entered it: it is slow or stalled.`;
  return `${lead} although rank ${partner} has posted the matching ${isSend(first.operation) ? 'receive' : 'send'}: the transfer is slow or stalled.`;
}
