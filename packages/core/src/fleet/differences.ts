import { remember } from '../collections/memo.ts';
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

/** Hosts with the same traits, which is most of a fleet. */
interface Kind {
  traits: Map<string, string>;
  count: number;
}

/** The traits of an inventory, which never changes, as one text. */
const signatures = new WeakMap<Inventory, string>();

function signatureOf(inventory: Inventory): string {
  const known = signatures.get(inventory);
  if (known !== undefined) return known;
  const signature = JSON.stringify([...traitsOf('', inventory)]);
  signatures.set(inventory, signature);
  return signature;
}

/** For each host, how it differs from the others. One that has told nothing yet is not compared. */
export function findDifferences(hosts: readonly Comparable[]): Difference[][] {
  const byVersion = new Map<string, Map<string, Kind>>();
  const kindsOfHosts = hosts.map(({ version, inventory }) => {
    if (!inventory) return undefined;
    const ofVersion = remember(byVersion, version, () => new Map<string, Kind>());
    const kind = remember(ofVersion, signatureOf(inventory), () => ({
      traits: traitsOf(version, inventory),
      count: 0,
    }));
    kind.count++;
    return kind;
  });
  const kinds = [...new Set(kindsOfHosts)].filter((each) => each !== undefined);
  const hostCount = kinds.reduce((sum, { count }) => sum + count, 0);
  const names = new Set(kinds.flatMap(({ traits }) => [...traits.keys()]));
  const usual = [...names].map((trait) => ({ trait, usual: mostCommon(kinds, trait) }));
  const differencesOf = ({ traits }: Kind): Difference[] =>
    usual.flatMap((each) => {
      const value = traits.get(each.trait) ?? ABSENT;
      // Where hosts cannot agree on a port's name, each would otherwise be told of all the others' ports.
      const isNoise = each.usual === null && value === ABSENT && hostCount > 2;
      return value !== each.usual && !isNoise ? [{ ...each, value }] : [];
    });
  const differences = new Map(kinds.map((kind) => [kind, differencesOf(kind)]));
  return kindsOfHosts.map((kind) => (kind && differences.get(kind)) ?? []);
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

function mostCommon(kinds: Kind[], trait: string): string | null {
  const counts = new Map<string, number>();
  for (const { traits, count } of kinds) {
    const value = traits.get(trait) ?? ABSENT;
    counts.set(value, (counts.get(value) ?? 0) + count);
  }
  const [first, second] = [...counts].toSorted(([, a], [, b]) => b - a);
  return first?.[1] === second?.[1] ? null : (first?.[0] ?? null);
}
