import { sortRanks } from '../../formats/ranks.ts';
import { formatBytes, formatCount } from '../../formats/units.ts';
import type { Evidence, Finding } from '../../model/finding.ts';
import { isSend } from '../../model/operation.ts';
import { hostOf, quietMs } from '../../state/step-state.ts';
import { blameFor, citePorts, citeTroubles, hostsOf, peerOf } from '../below/blame.ts';
import { reachesOtherStep } from '../linked-steps.ts';
import { sizesBetween, sizesOf, type Sizes } from '../message-sizes.ts';
import type { Trouble } from '../below/troubles.ts';
import { citeSystemCalls } from '../outside-evidence.ts';
import type { Observation } from '../observation.ts';
import {
  agree,
  citeWaits,
  isCollective,
  isInSameCall,
  stallLimit,
  subject,
  waitingCall,
} from '../phrases.ts';
import type { Wait } from '../waits.ts';
import type { Explanation, Rule } from './rule.ts';

const MAX_QUEUES_CITED = 4;
const MAX_WAITS_WEIGHED = 128;
/** `MPI_Init` loads libraries and exchanges addresses, which takes seconds however short the program's own calls are. */
const SLOWEST_NORMAL_INIT_MS = 30_000;

const partnersOf = ({ on }: Wait): number[] => (on.type === 'library' ? on.partners : []);

/** The program has done its part. Slow cannot be told from stuck here, so this is never proven. */
export const transportStall: Rule = (cause, observation) => {
  if (cause.type !== 'stalled' && cause.type !== 'lossy') return undefined;
  const waits = cause.waits.toSorted(
    (a, b) => Number(isSend(a.operation)) - Number(isSend(b.operation)) || a.rank - b.rank,
  );
  if (cause.type === 'lossy') return explainLoss(observation, cause.troubles, waits);
  const stalled = waits.filter((wait) => !isStartingUp(observation, wait));
  return explainStall(observation, stalled);
};

/** `MPI_Init` is the one collective that has no communicator. */
const isStartingUp = ({ step }: Observation, { rank, operation }: Wait): boolean =>
  operation.kind === 'collective' && operation.comm === null && quietMs(step, rank) < SLOWEST_NORMAL_INIT_MS;

function explainLoss(observation: Observation, troubles: Trouble[], waits: Wait[]): Explanation | undefined {
  const [first] = troubles.toSorted((a, b) => a.rank - b.rank);
  if (!first) return undefined;
  observation.wantWhole(first.rank);
  const collective = waits.find(({ operation }) => isCollective(operation));
  const sizes =
    (first.peer.rank !== undefined && sizesBetween(observation, first.rank, first.peer.rank)) ||
    (collective && sizesOf(observation, collective));
  const { culprits } = blameFor(observation, troubles);
  const hosts = hostsOf(observation, troubles);
  const reachability =
    first.socket?.knock === 'answered'
      ? [{ text: `A small packet to ${first.peer.host?.name} is answered, so the path is up.`, ranks: [] }]
      : [];
  return {
    kind: 'transport-stall',
    layer: 'network',
    culprits,
    summary: `${subject(observation, [first.rank])} sends to ${peerOf(first)}, and the network loses it${sizeClause(sizes)}.`,
    evidence: [
      ...citeTroubles(troubles),
      ...reachability,
      ...citeSizes(sizes),
      ...citePorts(observation, culprits),
      ...citeWaits(observation, waits),
    ],
    nextStep: `Compare the MTU of ${hosts} with that of the switches between: \`ping -M do -s SIZE\` finds the largest packet that passes. \`rankwatch bench latency\` on two of them tests it without MPI.`,
  };
}

function explainStall(observation: Observation, waits: Wait[]): Explanation | undefined {
  const [first] = waits;
  if (!first) return undefined;
  const transfers = waits.filter((wait) => !isCollective(wait.operation));
  const culprits = sortRanks([...waits.map((wait) => wait.rank), ...transfers.flatMap(partnersOf)]);
  if (reachesOtherStep(observation.step, first.operation))
    return explainLinkedStall(observation, first, waits);
  const isFileCall = first.operation.call.startsWith('MPI_File_');
  // Inside MPI_Waitall some of these may be done, with nothing to show it. The largest is the likeliest not to be.
  const candidates = waits
    .filter(({ rank }) => rank === first.rank && !isFileCall)
    .slice(0, MAX_WAITS_WEIGHED + 1)
    .map((wait) => sizesOf(observation, wait));
  const [sizes] = candidates.filter((each) => each !== undefined).toSorted((a, b) => b.stalled - a.stalled);
  const ports = isFileCall ? [] : citePorts(observation, culprits);
  const isInside =
    sizes !== undefined &&
    candidates.length <= MAX_WAITS_WEIGHED &&
    candidates.every((each) => isLostInLibrary(observation, each));
  const layer: Finding['layer'] = isFileCall
    ? 'host'
    : isInside
      ? 'library'
      : ports.length > 0 && spansHosts(observation, culprits)
        ? 'network'
        : 'unknown';
  return {
    kind: 'transport-stall',
    layer,
    culprits,
    summary: `${describe(observation, first, waits)}${sizeClause(sizes)}.`,
    evidence: [
      ...citeWaits(observation, waits),
      ...citeSizes(sizes),
      ...(isInside
        ? [
            {
              text: 'The send has returned, both ranks are on one host, and no socket holds any of it.',
              ranks: culprits,
            },
          ]
        : []),
      ...ports,
      ...citeQueueErrors(observation, culprits),
      ...citeSystemCalls(observation, culprits),
    ],
    nextStep: isFileCall
      ? 'Check the file system. If calls this long are normal, raise --stall-after.'
      : 'Run `rankwatch bench latency --engine both` on two of these hosts, which tells the library from the network. If calls this long are normal, raise --stall-after.',
  };
}

function explainLinkedStall(observation: Observation, first: Wait, waits: Wait[]): Explanation {
  return {
    kind: 'transport-stall',
    layer: 'unknown',
    culprits: sortRanks(waits.map((wait) => wait.rank)),
    summary: `${leadOf(observation, first, waits)}, waiting for a process outside this step; whether that process has done its part is not observable.`,
    evidence: citeWaits(observation, waits),
    nextStep:
      'See what the spawned or connected processes wait for, and check that the calls, tags and ranks of the two sides match. If waits this long are normal, raise --stall-after.',
  };
}

const spansHosts = ({ step }: Observation, ranks: number[]): boolean =>
  new Set(ranks.map((rank) => hostOf(step, rank))).size > 1;

/** No network lies between the two, and nothing is on its way, so only the library can have the message. */
function isLostInLibrary(observation: Observation, sizes: Sizes | undefined): boolean {
  if (!sizes?.hasLeft || sizes.sender === undefined || sizes.receiver === undefined) return false;
  const ends = [sizes.sender, sizes.receiver];
  return (
    !spansHosts(observation, ends) &&
    ends.every((rank) => {
      const { sockets, queues } = observation.traits(rank) ?? {};
      const isAtRest = sockets?.every(
        ({ state, unacknowledgedBytes }) => state !== 'connecting' && unacknowledgedBytes === 0,
      );
      return isAtRest && !queues?.some(({ name }) => name.startsWith('verbs'));
    })
  );
}

function leadOf(observation: Observation, first: Wait, waits: Wait[]): string {
  const alike = waits
    .filter((wait) => isInSameCall(wait, first) || waitingCall(wait) === waitingCall(first))
    .map((wait) => wait.rank);
  return `${subject(observation, alike)} ${agree(alike, 'has', 'have')} been in ${waitingCall(first)} for over ${stallLimit(observation)}`;
}

function describe(observation: Observation, first: Wait, waits: Wait[]): string {
  const lead = leadOf(observation, first, waits);
  const [partner] = partnersOf(first);
  if (partner === undefined) return `${lead}, slow or stalled; what the call waits for is not observable`;
  if (isCollective(first.operation))
    return `${lead} although every member has entered it: it is slow or stalled`;
  const isOnWindow = first.operation.kind === 'one-sided' || first.operation.kind === 'exposure';
  const part = isOnWindow
    ? 'is in MPI, and no lock or epoch is in the way'
    : `has posted the matching ${isSend(first.operation) ? 'receive' : 'send'}`;
  return `${lead} although rank ${partner} ${part}: the transfer is slow or stalled`;
}

function sizeClause(sizes: Sizes | undefined): string {
  if (sizes?.passed === undefined || sizes.passed >= sizes.stalled) return '';
  return `; the last size that passed is ${formatBytes(sizes.passed)}, and ${formatBytes(sizes.stalled)} does not`;
}

function citeSizes(sizes: Sizes | undefined): Evidence[] {
  if (sizes?.passed === undefined) return [];
  const { sender, receiver, stalled, passed } = sizes;
  const ranks = sender === undefined || receiver === undefined ? [] : [sender, receiver];
  const between = ranks.length > 0 ? `From rank ${sender} to rank ${receiver}` : 'In this collective';
  const earlier = passed < stalled ? `${passed} bytes passed` : `up to ${passed} bytes passed earlier`;
  return [
    { text: `${between}, ${earlier}, and ${stalled} bytes have not arrived.`, ranks: sortRanks(ranks) },
  ];
}

function citeQueueErrors(observation: Observation, ranks: number[]): Evidence[] {
  return ranks
    .flatMap((rank) =>
      (observation.traits(rank)?.queues ?? [])
        .filter(({ lastError }) => lastError !== '')
        .map((queue) => ({ rank, queue })),
    )
    .slice(0, MAX_QUEUES_CITED)
    .map(({ rank, queue }) => ({
      text: `Rank ${rank}'s ${queue.name} has had ${formatCount(queue.errors)} failed; the last was ${queue.lastError}.`,
      view: 'queues',
      ranks: [rank],
    }));
}
