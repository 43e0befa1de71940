/** When the passing of time shows that a call which may return early will not: nothing that it could be waiting for is under way. */
import type { RankDetail, Thread } from '../model/detail.ts';
import type { Operation } from '../model/operation.ts';
import { hostOf, stateOf } from '../state/step-state.ts';
import type { Collective } from './collectives.ts';
import { mayLackProgress } from './missing-progress.ts';
import type { Observation } from './observation.ts';
import type { RankTables } from './tables.ts';

/** So little goes in one or two packets, however slow the library is. */
const SMALL_BYTES = 16_384;

/**
 * These move no data of the program's. A fence may, but then it ends an epoch, and must hear from every member in any case.
 * Calls on files, and those that reach outside their communicator, wait for more than its members.
 */
const WITHOUT_DATA =
  /^MPI_(I?barrier|Comm_(i?dup(_with_info)?|split(_type)?|create|free)|Cart_(create|sub)|(Dist_)?graph_create\w*|Intercomm_merge|Win_(create|allocate|fence|free)\w*)$/i;
/** Not reductions, in which the program's own operation may take any time. */
const COPIES = /^MPI_I?(bcast|scatterv?|gatherv?)$/i;

/** Whether the call waits for nothing but its members' messages. */
export function awaitsOnlyMembers({ call }: Operation): boolean {
  return WITHOUT_DATA.test(call) || COPIES.test(call);
}

/** A standard send may return unreceived. It will not once both ends have run for a while with nothing moving. */
export function isPastBuffering(
  observation: Observation,
  { rank, traits }: RankTables,
  peer: number,
): boolean {
  return (
    traits.socketsQuiet === true && !mayLackProgress(traits) && hasDrained(observation, peer, rank, 'settled')
  );
}

/** Every member has taken in all that was sent to it, and no two can be in a long transfer. */
export function isAtRest(observation: Observation, { communicator, members }: Collective): boolean {
  const [first] = members.known;
  if (!communicator || first === undefined || members.unknownCount > 0) return false;
  let large = 0;
  return members.known.every((rank) => {
    const detail = observation.tables(rank)?.detail;
    if (!detail || detail.gaps.includes('requests-overflow')) return false;
    large += Number(openOperations(detail).some((each) => each.comm === communicator.id && mayBeLarge(each)));
    return large <= 1 && hasDrained(observation, rank, first, 'settledAfterAll');
  });
}

/** Between hosts, data can be on its way with nothing to show it. */
function hasDrained(
  observation: Observation,
  rank: number,
  neighbour: number,
  sign: keyof Thread & `settled${string}`,
): boolean {
  const { step } = observation;
  const detail = observation.traits(rank);
  if (hostOf(step, rank) !== hostOf(step, neighbour) || (detail && mayLackProgress(detail))) return false;
  return (
    stateOf(step, rank) === 'finished' ||
    (sign === 'settledAfterAll' && detail?.isInLastBarrier === true) ||
    (detail?.socketsQuiet === true && detail.threads.some((thread) => thread[sign]))
  );
}

function openOperations({ threads, requests }: RankDetail): Operation[] {
  return [
    ...threads.flatMap(({ state, operations }) => (state === 'outside' ? [] : operations)),
    ...requests.filter(({ active }) => active).map(({ operation }) => operation),
  ];
}

function mayBeLarge({ kind, call, bytes }: Operation): boolean {
  const isCollective = kind === 'collective' || kind === 'persistent-collective';
  return isCollective && !WITHOUT_DATA.test(call) && (bytes ?? Infinity) > SMALL_BYTES;
}
