import { countOf, formatCount, printable, type Communicator, type RankDetail } from '@rankwatch/core';

const SHOWN_RANGES = 12;

/** Communicators from one constructor share a name, so those get the start of their identity too. */
export function communicatorName({ communicators }: RankDetail, id: string): string {
  const name = communicators.find((each) => each.id === id)?.name || 'communicator';
  const isUnique = communicators.filter((each) => each.name === name).length === 1;
  return printable(isUnique ? name : `${name} ${id.slice(0, 6)}`);
}

/** World ranks in communicator order: `0-63`, `1-127 stride 2`. Only their number where some are not known. */
export function describeMembers({ members, freed, size }: Communicator): string {
  if (members === null) return freed ? 'freed' : countOf(size, 'member');
  const ranges = members.slice(0, SHOWN_RANGES).map(({ first, count, stride }) => {
    const last = first + (count - 1) * stride;
    if (count === 1) return `${first}`;
    if (stride === 1) return `${first}-${last}`;
    return count === 2 ? `${first}, ${last}` : `${first}-${last} stride ${stride}`;
  });
  const rest = members.slice(SHOWN_RANGES).reduce((sum, { count }) => sum + count, 0);
  return ranges.join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}
