import type { Communicator } from '../model/detail.ts';
import type { Operation } from '../model/operation.ts';
import { hostOf, stateOf } from '../state/step-state.ts';
import { remember } from '../collections/memo.ts';
import {
  addMember,
  groupCalls,
  findEarlierDisagreement,
  type CallGroup,
  type Member,
} from './call-groups.ts';
import { findCountMismatch, type CountMismatch } from './count-sums.ts';
import { isFullyTracked } from './gaps.ts';
import type { Members } from './members.ts';
import type { Observation } from './observation.ts';
import type { RankTables } from './tables.ts';

/** One collective call of one communicator, as all its members see it. */
export interface Collective {
  /** Null for `MPI_Init`, which precedes every communicator. */
  communicator: Communicator | null;
  sequence: number;
  members: Members;
  /** Known members that are not known to have entered it. */
  absent: Set<number>;
  /** The absent members whose own tables say so, and can have missed no call. */
  surelyAbsent: Set<number>;
  entered: Member[];
  /** Largest first. More than one is a mismatch. */
  callGroups: CallGroup[];
  countMismatch?: CountMismatch;
}

export function disagrees({ callGroups, countMismatch }: Collective): boolean {
  return callGroups.length > 1 || countMismatch !== undefined;
}

/** How many members, known or not, may not have entered it. */
export function countMissing({ absent, members }: Collective): number {
  return absent.size + members.unknownCount;
}

/** Surveys each collective once, however many ranks wait in it. */
export class Collectives {
  readonly #observation: Observation;
  readonly #known = new Map<string, Collective | undefined>();
  readonly #earlier = new Map<Collective, Collective | null>();
  readonly #firstAbsent = new Map<Collective, { rank: number; index: number } | null>();
  /** Neighbours mostly wait in the same one, and comparing is cheaper than making its key. */
  #last: { operation: Operation; collective: Collective } | undefined;

  constructor(observation: Observation) {
    this.#observation = observation;
  }

  of(waiter: RankTables, operation: Operation): Collective | undefined {
    const { kind, comm, sequence, tag } = operation;
    const last = this.#last?.operation;
    if (last?.sequence === sequence && last.comm === comm && last.kind === kind && last.tag === tag)
      return this.#last?.collective;
    const collective = remember(this.#known, collectiveKey(operation), () =>
      surveyCollective(this.#observation, waiter, operation),
    );
    this.#last = collective && { operation, collective };
    return collective;
  }

  /** The first collective before this one on which its members disagreed. What it left unmatched can stall a later one. */
  disagreementBefore(collective: Collective): Collective | null {
    return remember(this.#earlier, collective, () => {
      const earlier = findEarlierDisagreement(collective.entered, collective.sequence);
      return earlier ? { ...collective, ...earlier } : null;
    });
  }

  /** Of the members that are surely absent, the first in the communicator's order. */
  firstAbsent(collective: Collective): { rank: number; index: number } | null {
    return remember(this.#firstAbsent, collective, () => {
      const { members, surelyAbsent } = collective;
      const index = members.unknownCount > 0 ? -1 : members.known.findIndex((rank) => surelyAbsent.has(rank));
      const rank = members.known[index];
      return rank === undefined ? null : { rank, index };
    });
  }
}

function collectiveKey({ kind, comm, sequence, tag }: Operation): string {
  return kind === 'persistent-collective' ? `${comm} ${sequence} start ${tag}` : `${comm} ${sequence}`;
}

/** Returns nothing where the waiting rank could publish neither the communicator's members nor its index. */
function surveyCollective(
  observation: Observation,
  waiter: RankTables,
  operation: Operation,
): Collective | undefined {
  if (operation.comm === null) return surveyInit(observation);
  const communicator = waiter.communicator(operation.comm);
  const members = communicator && observation.members.of(communicator);
  if (!communicator || !members) return undefined;

  const { sequence } = operation;
  const absent = new Set<number>();
  const surelyAbsent = new Set<number>();
  const entered: Member[] = [];
  for (const rank of members.known) {
    const own = observation.entry(rank, operation.comm);
    if (!own) {
      absent.add(rank);
    } else if (own.sequence < sequence || hasNotStarted(observation, rank, operation)) {
      absent.add(rank);
      const traits = observation.traits(rank);
      if (traits && isFullyTracked(traits)) surelyAbsent.add(rank);
    } else {
      addMember(entered, rank, own);
    }
  }
  const isComplete = absent.size + members.unknownCount === 0;
  const callGroups = groupCalls(entered, sequence, isComplete);
  const countMismatch =
    isComplete &&
    callGroups.length === 1 &&
    findCountMismatch(observation, members.known, communicator.id, sequence);
  return {
    communicator,
    sequence,
    members,
    absent,
    surelyAbsent,
    entered,
    callGroups,
    ...(countMismatch && { countMismatch }),
  };
}

function hasNotStarted(observation: Observation, rank: number, awaited: Operation): boolean {
  return (
    awaited.kind === 'persistent-collective' &&
    !!(observation.outline(rank)?.shared ?? observation.tables(rank)?.detail)?.requests.some(
      ({ operation: own }) =>
        own.kind === awaited.kind &&
        own.comm === awaited.comm &&
        own.sequence === awaited.sequence &&
        (own.tag ?? 0) < (awaited.tag ?? 0),
    )
  );
}

function surveyInit(observation: Observation): Collective {
  const { step } = observation;
  const members = { known: observation.ranks(), unknownCount: 0 };
  const absent = members.known.filter((rank) => stateOf(step, rank) === 'starting' || !hostOf(step, rank));
  return {
    communicator: null,
    sequence: 0,
    members,
    absent: new Set(absent),
    surelyAbsent: new Set(),
    entered: [],
    callGroups: [],
  };
}
