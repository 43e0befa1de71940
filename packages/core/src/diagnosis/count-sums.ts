/** Whether what the members of a collective such as `MPI_Alltoallv` send is what they expect. `rw_count_sums` in the probe gives the method. */
import { countUp } from '../collections/lists.ts';
import type { Observation } from './observation.ts';

export interface CountMismatch {
  /** How many bytes more are sent than are expected: to each receiver where those are known, and else in all. */
  surplus: number;
  /** Known where one count, or one member's share for all others, accounts for the whole difference. */
  ends?: { sender: number; receivers: number[] };
}

/** The probe reads no more counts. */
const MAX_MEMBERS = 256;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);

export function pairWeight(sender: number, receiver: number): bigint {
  const product = wrap(BigInt(sender * 65_536 + receiver + 1) * 0x9e37_79b9_7f4a_7c15n);
  return product ^ (product >> 32n);
}

/** `members` are all of the communicator's, in its order. */
export function findCountMismatch(
  observation: Observation,
  members: readonly number[],
  comm: string,
  sequence: number,
): CountMismatch | undefined {
  if (members.length > MAX_MEMBERS) return undefined;
  let [balance, weighted] = [0n, 0n];
  for (const rank of members) {
    const own = observation
      .traits(rank)
      ?.countSums?.find((each) => each.comm === comm && each.sequence === sequence);
    if (!own) return undefined;
    balance = BigInt.asIntN(64, balance + BigInt(`0x${own.balance ?? 0}`));
    weighted = wrap(weighted + BigInt(`0x${own.weighted ?? 0}`));
  }
  if (balance === 0n && weighted === 0n) return undefined;

  const indexes = countUp(members.length);
  const rankAt = (index: number): number => members[index] ?? index;
  for (const sender of balance === 0n ? [] : indexes) {
    const others = indexes.filter((index) => index !== sender);
    for (const receivers of [...others.map((index) => [index]), others]) {
      const surplus = balance / BigInt(receivers.length);
      const weights = receivers.reduce((sum, receiver) => sum + pairWeight(sender, receiver), 0n);
      if (wrap(surplus * weights) === weighted)
        return {
          surplus: Number(surplus),
          ends: { sender: rankAt(sender), receivers: receivers.map(rankAt) },
        };
    }
  }
  return { surplus: Number(balance) };
}
