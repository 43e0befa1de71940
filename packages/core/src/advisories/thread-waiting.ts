/** MPI sends to ranks and not to threads, so which thread a wait is for is judged by who has done that part before. */
import { Graph } from '../diagnosis/graph.ts';
import type { Observation } from '../diagnosis/observation.ts';
import { purposeOf, stallLimit, subject, waitingCall, waitVerb } from '../diagnosis/phrases.ts';
import { WaitFinder } from '../diagnosis/wait-finder.ts';
import type { ThreadWaits, Wait } from '../diagnosis/waits.ts';
import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import type { WaitingThread } from '../model/activity.ts';
import type { Advice } from '../model/advisory.ts';
import { ANY, isSend } from '../model/operation.ts';
import type { Detector } from './detector.ts';

const MAX_THREADS_CITED = 6;

export const threadWaiting: Detector = ({ observation, waitingThreads }) => {
  const cycles = waitingThreads.length > 0 ? findCycles(observation, waitingThreads) : [];
  const placesOf = (waits: Wait[]): string => [...new Set(waits.map(waitingCall))].toSorted().join();
  return [...groupBy(cycles, placesOf).values()].flatMap(([first = [], ...others]) =>
    explain(observation, first, others.flat()),
  );
};

function findCycles(observation: Observation, threads: WaitingThread[]): Wait[][] {
  const finder = new WaitFinder(observation);
  const graph = new Graph(threads.length);
  const free = graph.add('all', []);
  const nodes = groupBy(threads.keys(), (node) => threads[node]?.rank);
  const waits = new Map<number, Wait>();

  /** Without known partners it waits for any of the rank's waiting threads. */
  function rankNode(rank: number, partners: number[] = []): number {
    const waiting = nodes.get(rank) ?? [];
    const nodeOf = (tid: number): number => waiting.find((node) => threads[node]?.tid === tid) ?? free;
    const edges = partners.length > 0 ? partners.map(nodeOf) : waiting;
    return edges.length > 0 ? graph.add('any', edges) : free;
  }

  function waitNode(wait: Wait): number {
    const { on } = wait;
    if (on.type !== 'rank' && on.type !== 'collective') return free;
    const targets =
      on.type === 'rank'
        ? [rankNode(on.rank, partnersOf(observation, wait, on.rank))]
        : [...on.collective.surelyAbsent].map((rank) => rankNode(rank));
    const node = graph.add('all', targets);
    waits.set(node, wait);
    return node;
  }

  for (const [node, { rank, tid }] of threads.entries()) {
    const own: ThreadWaits | undefined = finder.of(rank).find((each) => each.waits[0]?.thread.tid === tid);
    if (own) graph.set(node, own.until, own.waits.map(waitNode));
  }
  return graph
    .findKnots(graph.findStuck())
    .map((knot) => knot.flatMap((node) => waits.get(node) ?? []).toSorted((a, b) => a.rank - b.rank));
}

/**
 * The peer's living threads that have done the other half of such a message. For a first receive, they are those that have
 * sent this rank anything on that communicator: a listener waits for one of them to end it.
 */
function partnersOf(observation: Observation, { rank, operation }: Wait, peer: number): number[] {
  const sends = isSend(operation);
  const used = (observation.tables(peer)?.channelsWith(rank) ?? []).filter(
    ({ comm, tid, sent, received }) => tid && comm === operation.comm && (sends ? received : sent) > 0,
  );
  const alike = used.filter(({ tag }) => operation.tag === ANY || tag === operation.tag);
  return (alike.length > 0 || sends ? alike : used).flatMap(({ tid }) => tid ?? []);
}

function explain(observation: Observation, cycle: Wait[], others: Wait[]): Advice[] {
  const [first] = cycle;
  const second = cycle.find(({ thread }) => thread !== first?.thread);
  if (!first || !second) return [];
  const ranks = sortRanks(cycle.map(({ rank }) => rank));
  const more = sortRanks(others.map(({ rank }) => rank));
  const isPair = new Set(cycle.map(({ thread }) => thread)).size === 2;
  const places = cycle.every((wait) => waitingCall(wait) === waitingCall(first))
    ? `${isPair ? 'both' : 'all'} in ${waitingCall(first)}`
    : [first, cycle.find((wait) => waitingCall(wait) !== waitingCall(first)) ?? second]
        .map((wait) => `one of rank ${wait.rank} in ${waitingCall(wait)}`)
        .join(' and ');
  const isFirst = cycle.some(
    (wait) =>
      wait.on.type === 'rank' &&
      !isSend(wait.operation) &&
      partnersOf(observation, wait, wait.on.rank).length === 0,
  );
  const firstNote =
    'No such message has been sent yet, so any thread of those ranks may be the one that is to send it.';
  return [
    {
      kind: 'thread-waiting',
      culprits: sortRanks([...ranks, ...more]),
      summary: `${subject(observation, ranks)} ${ranks.length > 1 ? 'have' : 'has'} threads that wait for ${isPair ? 'each other' : 'one another in a cycle'}, ${places}, while other threads go on.`,
      evidence: [
        ...cycle.slice(0, MAX_THREADS_CITED).map((wait) => ({
          text: `Thread ${wait.thread.tid} of rank ${wait.rank} ${waitVerb(wait)} in ${waitingCall(wait)}${purposeOf(observation, wait)}, and has for over ${stallLimit(observation)}.`,
          ranks: [wait.rank],
        })),
        ...(isFirst ? [{ text: firstNote, ranks }] : []),
        ...(more.length > 0 ? [{ text: `The same has happened to ${nameRanks(more)}.`, ranks: more }] : []),
      ],
      nextStep:
        'If these threads are to serve each other, change the order of their calls on one side, or use non-blocking calls. If another thread ends their wait later, nothing is wrong.',
    },
  ];
}
