import { groupBy } from '../collections/memo.ts';
import { formatRate, type Inventory } from './inventory.ts';

export interface Difference {
  trait: string;
  value: string;
  /** What most hosts have. Null where no value is the most common. */
  usual: string | null;
}

export interface Comparable {
  version: string;
  inventory: Inventory | null;
}

const ABSENT = 'none';

/** For each host, how it differs from the others. One that has told nothing yet is not compared. */
export function findDifferences(hosts: readonly Comparable[]): Difference[][] {
  const traits = hosts.map(({ version, inventory }) => inventory && traitsOf(version, inventory));
  const known = traits.filter((each) => each !== null);
  const names = new Set(known.flatMap((each) => [...each.keys()]));
  const usual = [...names].map((trait) => ({
    trait,
    usual: mostCommon(known.map((each) => each.get(trait) ?? ABSENT)),
  }));
  return traits.map((own) =>
    usual.flatMap((each) => {
      const value = own?.get(each.trait) ?? ABSENT;
      // Where hosts cannot agree on a port's name, each would otherwise be told of all the others' ports.
      const isNoise = each.usual === null && value === ABSENT && known.length > 2;
      return own && value !== each.usual && !isNoise ? [{ ...each, value }] : [];
    }),
  );
}

function traitsOf(version: string, inventory: Inventory): Map<string, string> {
  const { cores, memoryBytes, kernel, mpiLibraries, providers, ports } = inventory;
  return new Map([
    ['rankwatch', version],
    ['cores', String(cores)],
    // Like hosts differ by what their firmware reserves, while a lost module is a step of several percent.
    ['memory', `${Number((memoryBytes / 2 ** 30).toPrecision(2))} GiB`],
    ['kernel', kernel],
    ['MPI', mpiLibraries.join(', ') || ABSENT],
    ['providers', providers?.join(', ') || ABSENT],
    ...ports.map(({ name, state, rateMbps, mtu }): [string, string] => [
      `port ${name}`,
      [state, rateMbps && formatRate(rateMbps), mtu && `MTU ${mtu}`].filter(Boolean).join(', '),
    ]),
  ]);
}

function mostCommon(values: string[]): string | null {
  const [first, second] = [...groupBy(values, (value) => value).values()].toSorted(
    (a, b) => b.length - a.length,
  );
  return first?.length === second?.length ? null : (first?.[0] ?? null);
}
