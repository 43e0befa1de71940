/** Turns each waiting thread into what it waits for, and says which of those waits a proof may rest on. */
import type { Communicator, RankDetail, Request, Thread } from '../model/detail.ts';
import { ANY, isSend, type Operation } from '../model/operation.ts';
import { awaitsOnlyMembers, isAtRest, isPastBuffering } from './at-rest.ts';
import { Backlogs } from './backlog.ts';
import { Collectives, countMissing, disagrees, type Collective } from './collectives.ts';
import { keep } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import { reachesOtherStep } from './linked-steps.ts';
import type { Members } from './members.ts';
import { matchReceive, matchSend, meetsWildcard, pendingFor } from './messages.ts';
import type { Observation } from './observation.ts';
import { ownOperations, pollsInTurn, withoutCompleted } from './polls.ts';
import { patternOf, type Pattern, type RankTables } from './tables.ts';
import { WindowWaits, type Obstacle } from './windows.ts';

export type Target =
  | { type: 'rank'; rank: number; obstacle?: Obstacle }
  | { type: 'any-sender'; communicator: Communicator; members: Members }
  /** `surelyNeeds`: a proof may count on only this absent member, or on any one of them, and not on all. */
  | { type: 'collective'; collective: Collective; surelyNeeds?: number | 'any' }
  /** Every partner has done its part as far as can be seen, so the rest is up to the library. */
  | { type: 'library'; partners: number[]; hasUnknownPartners?: boolean };

export interface Wait {
  rank: number;
  /** Its id may be that of a like rank's thread, and an outline has no recent operations. */
  thread: Thread;
  operation: Operation;
  on: Target;
  /** The operation cannot complete before its target does something new. */
  isCertain: boolean;
  /** The wait of the rank's model, if that is another rank. */
  like?: Wait;
}

/** A thread goes on when all of its waits end, or any one. */
export interface ThreadWaits {
  until: Thread['until'];
  waits: Wait[];
}

export interface RankWaits {
  rank: number;
  /** One entry for each thread of the rank that is inside MPI. */
  threads: ThreadWaits[];
  /** They rest on more than the rank's tables and its peers', such as its host, and so hold for no other rank. */
  isOwn: boolean;
}

type Awaited = Pick<Request, 'operation' | 'postedBy' | 'order' | 'cancelled'>;

interface WaitTarget {
  on: Target;
  /** What shows that the operation is not complete: the tables, or that the library has run for a while without returning. */
  shownBy: 'tables' | 'time' | 'nothing';
}

/** The kinds of operation whose wait can be certain. Any other, and any new one, is at most suspected. */
const PROVABLE_KINDS: ReadonlySet<Operation['kind']> = new Set([
  'send',
  'synchronous-send',
  'receive',
  'probe',
  'collective',
  'persistent-collective',
]);

/**
 * Open MPI and MPICH have all members agree on the copy's context, so these cannot return without any of them. The
 * program's attribute callbacks run first, though, and only the library's progress shows that they are over.
 */
const DUPLICATES: ReadonlySet<string> = new Set(['MPI_Comm_dup', 'MPI_Comm_dup_with_info']);

const upToLibrary = (partners: number[] = []): WaitTarget => ({
  on: { type: 'library', partners },
  shownBy: 'nothing',
});

export class WaitAnalysis {
  readonly #observation: Observation;
  readonly #survey: Collectives;
  readonly #backlogs: Backlogs;
  readonly #windows: WindowWaits;
  readonly #atRest = new Map<Collective, boolean>();

  constructor(observation: Observation) {
    this.#observation = observation;
    this.#survey = new Collectives(observation);
    this.#backlogs = new Backlogs(observation);
    this.#windows = new WindowWaits(observation);
  }

  of(rank: number): RankWaits {
    const found: RankWaits = { rank, threads: [], isOwn: false };
    const tables = this.#observation.tables(rank);
    if (tables)
      found.threads = keep(tables.detail.threads, isInside).map((each) =>
        this.#ofThread(tables, each, found),
      );
    return found;
  }

  #ofThread(tables: RankTables, thread: Thread, found: RankWaits): ThreadWaits {
    const awaited = awaitedBy(tables.detail, thread);
    // A request that the probe does not know can run the program's code, which may send.
    const isHeld = thread.state === 'blocked' && thread.unknownRequests === 0;
    // Inside MPI_Waitall one request may be long done, with nothing to show it.
    const hidesCompletions =
      thread.until === 'all' && (awaited.length > 1 || thread.operations[0]?.call === 'MPI_Waitall');
    const timeCounts = thread.settled && !hidesCompletions;
    const waitOf = (each: Awaited): Wait => {
      const { operation } = each;
      const { on, shownBy } = thread.state === 'local' ? upToLibrary() : this.#waitTarget(tables, each);
      const isShown =
        shownBy === 'tables' || (shownBy === 'time' && timeCounts && !this.#backlogs.mayHoldUp(tables));
      const isCertain = isHeld && isShown && PROVABLE_KINDS.has(operation.kind);
      found.isOwn ||= timeCounts && (shownBy === 'time' || operation.kind === 'send');
      found.isOwn ||=
        operation.kind.endsWith('collective') &&
        !tables.communicator(operation.comm) &&
        operation.comm !== null;
      const send = isSend(operation) ? patternOf(operation) : undefined;
      found.isOwn ||= send !== undefined && meetsWildcard(this.#observation, tables, send);
      return { rank: tables.rank, thread, operation, on, isCertain };
    };
    // A standard send is the last suspect, so most of a halo exchange need not be looked at.
    const others =
      thread.state === 'blocked' && thread.until === 'all' ? keep(awaited, isNoStandardSend) : awaited;
    const blocked = others === awaited ? [] : others.map(waitOf).filter(({ on }) => on.type !== 'library');
    const waits = blocked.length > 0 ? blocked : awaited.map(waitOf);
    if (pollsInTurn(thread, waits)) return { until: 'any', waits: withoutCompleted(waits) };
    return { until: thread.until, waits: thread.until === 'all' ? likeliestToBlock(waits) : waits };
  }

  #waitTarget(tables: RankTables, awaited: Awaited): WaitTarget {
    const { operation } = awaited;
    const pattern = patternOf(operation);
    if (awaited.cancelled) return upToLibrary();
    if (operation.kind === 'collective' || operation.kind === 'persistent-collective') {
      return this.#collectiveTarget(tables, operation);
    }
    if (reachesOtherStep(this.#observation.step, operation)) return this.#otherStepTarget();
    if (operation.kind === 'one-sided' || operation.kind === 'exposure')
      return this.#windowTarget(tables, operation);
    if (pattern && (operation.kind === 'receive' || operation.kind === 'probe')) {
      return this.#receiveTarget(tables, pattern, awaited);
    }
    if (pattern && isSend(operation)) return this.#sendTarget(tables, { ...operation, ...pattern });
    return upToLibrary();
  }

  /** A library may take a lock lazily, so who holds one is never certain. */
  #windowTarget(tables: RankTables, operation: Operation): WaitTarget {
    const obstacles = this.#windows.obstaclesTo(tables, operation);
    const obstacle = obstacles.find(({ rank }) => this.#observation.isOverdue(rank)) ?? obstacles[0];
    if (obstacle) return { on: { type: 'rank', rank: obstacle.rank, obstacle }, shownBy: 'nothing' };
    const peers =
      operation.peer === ANY
        ? this.#windows.epochsOf(tables, operation).map(({ peer }) => peer)
        : [operation.peer];
    if (peers.length > 0 && !peers.includes(ANY)) return upToLibrary(peers.filter((peer) => peer !== null));
    const window = tables.communicator(operation.comm);
    const members = window && this.#observation.members.of(window);
    if (!members) return upToLibrary();
    const hasUnknownPartners = members.unknownCount > 0;
    return { on: { type: 'library', partners: members.known, hasUnknownPartners }, shownBy: 'nothing' };
  }

  #receiveTarget(tables: RankTables, pattern: Pattern, { postedBy, order }: Awaited): WaitTarget {
    const observation = this.#observation;
    const match = matchReceive(observation, tables, { pattern, postedBy, order });
    if (pattern.peer !== ANY) {
      if (match === 'matched') return upToLibrary([pattern.peer]);
      const shownBy = match === 'unmatched' && this.#shares(pattern) ? 'tables' : 'nothing';
      return { on: { type: 'rank', rank: pattern.peer }, shownBy };
    }
    if (match === 'matched') {
      const hasPending = (peer: number): boolean =>
        pendingFor(observation, tables, { ...pattern, peer }).atMost > 0;
      return upToLibrary(observation.sendersTo(tables.rank).filter(hasPending));
    }
    const communicator = tables.communicator(pattern.comm);
    const members = communicator && observation.members.of(communicator);
    if (!communicator || !members) return upToLibrary();
    return {
      on: { type: 'any-sender', communicator, members },
      shownBy: match === 'unmatched' ? 'tables' : 'nothing',
    };
  }

  #sendTarget(tables: RankTables, send: Operation & Pattern): WaitTarget {
    const match = send.kind === 'buffered-send' ? 'matched' : matchSend(this.#observation, tables, send);
    if (match === 'matched') return upToLibrary([send.peer]);
    const on: Target = { type: 'rank', rank: send.peer };
    if (match !== 'unmatched' || !this.#shares(send)) return { on, shownBy: 'nothing' };
    if (send.kind === 'synchronous-send') return { on, shownBy: 'tables' };
    return { on, shownBy: isPastBuffering(this.#observation, tables, send.peer) ? 'time' : 'nothing' };
  }

  #otherStepTarget(): WaitTarget {
    const on: Target = {
      type: 'library',
      partners: [],
      hasUnknownPartners: this.#observation.linked.mayExplain,
    };
    return { on, shownBy: 'nothing' };
  }

  #collectiveTarget(tables: RankTables, operation: Operation): WaitTarget {
    const collective = this.#survey.of(tables, operation);
    if (!collective) return upToLibrary();
    if (disagrees(collective)) return this.#disagreementTarget(collective, operation);
    if (countMissing(collective) > 0) return this.#absenceTarget(tables, collective, operation);
    if (reachesOtherStep(this.#observation.step, operation)) return this.#otherStepTarget();
    const earlier = this.#observation.isOverdue(tables.rank) && this.#survey.disagreementBefore(collective);
    return earlier
      ? { on: { type: 'collective', collective: earlier }, shownBy: 'nothing' }
      : upToLibrary(collective.members.known);
  }

  /** Calls that disagree can still take each other's messages, so they get time to do it. Those of two sizes often do. */
  #disagreementTarget(collective: Collective, operation: Operation): WaitTarget {
    const needsData = operation.needs !== 'nobody' || DUPLICATES.has(operation.call);
    const isBlocked =
      (needsData && collective.callGroups[1]?.bytes === null) ||
      ((needsData || awaitsOnlyMembers(operation)) && this.#isAtRest(collective));
    return { on: { type: 'collective', collective }, shownBy: isBlocked ? 'time' : 'nothing' };
  }

  #absenceTarget(tables: RankTables, collective: Collective, operation: Operation): WaitTarget {
    const { needs, peer, comm, call } = operation;
    const on = { type: 'collective', collective } as const;
    if (needs === 'all' || (needs === 'root' && peer !== null && collective.surelyAbsent.has(peer)))
      return { on, shownBy: 'tables' };
    const first = needs === 'lower' ? this.#survey.firstAbsent(collective) : undefined;
    if (first && first.index < (tables.communicator(comm)?.index ?? 0))
      return { on: { ...on, surelyNeeds: first.rank }, shownBy: 'tables' };
    if (DUPLICATES.has(call)) return { on, shownBy: 'time' };
    return awaitsOnlyMembers(operation) && this.#isAtRest(collective)
      ? { on: { ...on, surelyNeeds: 'any' }, shownBy: 'time' }
      : { on, shownBy: 'nothing' };
  }

  #isAtRest(collective: Collective): boolean {
    return remember(this.#atRest, collective, () => {
      const isHeldUp = (rank: number): boolean => {
        const tables = this.#observation.tables(rank);
        return !tables || this.#backlogs.mayHoldUp(tables);
      };
      return isAtRest(this.#observation, collective) && !collective.members.known.some(isHeldUp);
    });
  }

  /** The peer knows the communicator by the same identity, so the two ends' counts can be compared. */
  #shares({ comm, peer }: Pattern): boolean {
    return this.#observation.entry(peer, comm) !== undefined;
  }
}

const isInside = ({ state }: Thread): boolean => state !== 'outside';

const isNoStandardSend = ({ operation }: Awaited): boolean => operation.kind !== 'send';

export function awaitedBy(detail: RankDetail, thread: Thread): Awaited[] {
  const own = ownOperations(thread).map((operation) => ({
    operation,
    postedBy: thread.tid,
    order: Infinity,
    cancelled: false,
  }));
  const requests = detail.requests.filter((request) => request.active && request.awaitedBy === thread.tid);
  // The wait call itself stands in for the requests that the probe knows nothing of.
  const standsIn = thread.unknownRequests > 0 || (requests.length === 0 && own.length === 1);
  return [...requests, ...own.filter(({ operation }) => standsIn || operation.kind !== 'requests')];
}

/** Of waits that must all end, those that best explain why they have not: a standard send is the last suspect. */
function likeliestToBlock(waits: Wait[]): Wait[] {
  if (waits.length === 1) return waits;
  const blocked = waits.filter((wait) => wait.on.type !== 'library');
  const unbuffered = blocked.filter((wait) => wait.operation.kind !== 'send');
  return [unbuffered, blocked].find((some) => some.length > 0) ?? waits;
}
