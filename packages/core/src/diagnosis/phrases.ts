/** The words that findings share, so that they all name a rank, a call or a message alike. */
import { formatHostlist } from '../formats/hostlist.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { formatBytes, formatDuration } from '../formats/units.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import { ANY, isSend, type Operation } from '../model/operation.ts';
import { hostOf, stateOf } from '../state/run-state.ts';
import { groupBy } from '../collections/memo.ts';
import type { Observation } from './observation.ts';
import type { Wait } from './waits.ts';

const MAX_WAITS_CITED = 6;
const MAX_HOSTS_NAMED = 64;
const MAX_HOSTLIST_LENGTH = 40;

/** `is` for one rank, `are` for several. */
export function agree(ranks: readonly number[], one: string, several: string): string {
  return new Set(ranks).size === 1 ? one : several;
}

/** `Rank 1 on n02`, `Ranks 0-7 on n[01-02]`. Hosts are left out where one is not known, or their list is long. */
export function subject({ run }: Observation, ranks: readonly number[]): string {
  const hosts = [...new Set(ranks.map((rank) => hostOf(run, rank)?.name))];
  const isKnown = hosts.length <= MAX_HOSTS_NAMED && hosts.every((host) => host !== undefined);
  const list = isKnown ? formatHostlist(hosts) : '';
  const isShort = hosts.length === 1 || list.length <= MAX_HOSTLIST_LENGTH;
  return capitalize(nameRanks(ranks)) + (list && isShort ? ` on ${list}` : '');
}

/** `MPI_Recv (halo.c:17)`. */
export function callAt({ call, site }: { call: string | null; site: string | null }): string {
  return `${call ?? 'MPI'}${site === null ? '' : ` (${site})`}`;
}

/** The call that the thread is in, which for a request is not the one that posted it. */
export function waitingCall({ thread, operation }: Wait): string {
  return callAt(thread.operations[0] ?? operation);
}

export function waitVerb({ thread }: Wait): string {
  return thread.state === 'polling' ? 'polls' : 'waits';
}

export function stallLimit({ run }: Observation): string {
  return formatDuration(run.meta.stallAfterMs);
}

export function commName(observation: Observation, rank: number, comm: string | null): string {
  return observation.tables(rank)?.communicator(comm)?.name ?? 'an unknown communicator';
}

export function tagName(tag: number | null): string {
  return tag === ANY ? 'any tag' : `tag ${tag}`;
}

export function sizeName(bytes: number | null): string {
  return bytes === null ? 'a message' : formatBytes(bytes);
}

export function peerName(peer: number | null): string {
  return peer === null || peer === ANY ? 'any rank' : `rank ${peer}`;
}

/** `is in MPI_Barrier (halo.c:20)`, or `has finalized`. */
export function whereabouts({ run }: Observation, rank: number): string {
  return stateOf(run, rank) === 'finished' ? 'has finalized' : `is in ${callAt(run.ranks.get(rank))}`;
}

function purposeOf(observation: Observation, { rank, operation, thread }: Wait): string {
  const { kind, peer, tag, bytes, comm, sequence } = operation;
  const on = `on ${commName(observation, rank, comm)}`;
  const posted = thread.operations.includes(operation) ? '' : `, posted by ${callAt(operation)}`;
  if (isSend(operation))
    return ` to send ${sizeName(bytes)} to ${peerName(peer)} with ${tagName(tag)} ${on}${posted}`;
  if (kind === 'receive' || kind === 'probe') {
    return ` for a message from ${peerName(peer)} with ${tagName(tag)} ${on}${posted}`;
  }
  return isCollective(operation) && comm !== null ? `, collective number ${sequence} ${on}${posted}` : posted;
}

export function isCollective({ kind }: Operation): boolean {
  return kind === 'collective' || kind === 'persistent-collective';
}

/** One line for each distinct wait, with the ranks that share it folded together. */
export function citeWaits(observation: Observation, waits: readonly Wait[]): Evidence[] {
  const inRankOrder = waits.toSorted((a, b) => a.rank - b.rank);
  const groups = [
    ...groupBy(inRankOrder, (wait) => `in ${waitingCall(wait)}${purposeOf(observation, wait)}`),
  ];
  const cited = groups.slice(0, MAX_WAITS_CITED).map(([what, alike]) => {
    const ranks = sortRanks(alike.map((wait) => wait.rank));
    const verb = alike[0]?.thread.state === 'polling' ? 'poll' : 'wait';
    return { text: `${capitalize(nameRanks(ranks))} ${verb}${agree(ranks, 's', '')} ${what}.`, ranks };
  });
  const others = sortRanks(
    groups.slice(MAX_WAITS_CITED).flatMap(([, alike]) => alike.map((wait) => wait.rank)),
  );
  const more =
    others.length > 0 ? [{ text: `More waits follow on ${nameRanks(others)}.`, ranks: others }] : [];
  return shownIn('waits', [...cited, ...more]);
}

/** `while ranks 0-2 wait in MPI_Bcast (app.c:9)`. With no waits, it is `MPI_Finalize` that waits. */
export function waitersClause(waits: readonly Wait[]): string {
  const [first] = waits.toSorted((a, b) => a.rank - b.rank);
  if (!first) return 'while others wait in MPI_Finalize';
  const ranks = waits.filter((wait) => waitingCall(wait) === waitingCall(first)).map((wait) => wait.rank);
  return `while ${nameRanks(ranks)} ${agree(ranks, 'waits', 'wait')} in ${waitingCall(first)}`;
}
