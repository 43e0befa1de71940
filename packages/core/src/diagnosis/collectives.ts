import type { Communicator } from '../model/detail.ts';
import type { Operation } from '../model/operation.ts';
import { hostOf, stateOf } from '../state/step-state.ts';
import { remember } from '../collections/memo.ts';
import { isFullyTracked } from './gaps.ts';
import type { Members } from './members.ts';
import type { Observation } from './observation.ts';
import type { RankTables } from './tables.ts';

/** Members that made the same call with the same root. */
export interface CallGroup {
  call: string;
  root: number | null;
  ranks: number[];
}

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
  /** Largest first. More than one is a mismatch. */
  callGroups: CallGroup[];
}

/** How many members, known or not, may not have entered it. */
export function countMissing({ absent, members }: Collective): number {
  return absent.size + members.unknownCount;
}

/** Surveys each collective once, however many ranks wait in it. */
export class Collectives {
  readonly #observation: Observation;
  readonly #known = new Map<string, Collective | undefined>();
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
  const callGroups = new Map<string, CallGroup>();
  let callGroup: CallGroup | undefined;
  for (const rank of members.known) {
    const tables = observation.tables(rank);
    const own = tables?.communicator(operation.comm);
    if (!tables || !own) {
      absent.add(rank);
    } else if (own.sequence < sequence || hasNotStarted(tables, operation)) {
      absent.add(rank);
      if (isFullyTracked(tables.detail)) surelyAbsent.add(rank);
    } else {
      const entry = own.history[own.history.length - 1 - (own.sequence - sequence)];
      if (!entry) continue;
      const { call, root } = entry;
      if (callGroup?.call !== call || callGroup.root !== root)
        callGroup = remember(callGroups, `${call} ${root}`, () => ({ call, root, ranks: [] }));
      callGroup.ranks.push(rank);
    }
  }
  const largestFirst = [...callGroups.values()].toSorted((a, b) => b.ranks.length - a.ranks.length);
  return { communicator, sequence, members, absent, surelyAbsent, callGroups: largestFirst };
}

function hasNotStarted(member: RankTables, awaited: Operation): boolean {
  return (
    awaited.kind === 'persistent-collective' &&
    member.detail.requests.some(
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
    callGroups: [],
  };
}
