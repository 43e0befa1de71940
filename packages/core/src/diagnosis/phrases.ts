/** The words that findings share, so that they all name a rank, a call or a message alike. */
import { groupBy } from '../collections/memo.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import { capitalize } from '../formats/text.ts';
import { formatBytes, formatDuration } from '../formats/units.ts';
import type { Channel, RankDetail } from '../model/detail.ts';
import { shownIn, type Evidence } from '../model/finding.ts';
import { ANY, isSend, type Operation } from '../model/operation.ts';
import { stateOf } from '../state/step-state.ts';
import type { Observation } from './observation.ts';
import type { PlacedCall, SeenPlace } from './places.ts';
import type { Wait } from './waits.ts';

const MAX_WAITS_CITED = 6;
const MAX_PLACES_NAMED = 3;
const MAX_HOSTS_NAMED = 64;
const MAX_HOSTLIST_LENGTH = 40;

/** `is` for one rank, `are` for several. */
export function agree(ranks: readonly number[], one: string, several: string): string {
  return ranks.length > 0 && ranks.every((rank) => rank === ranks[0]) ? one : several;
}

/** `Rank 1 on n02`, `Ranks 0-7 on n[01-02]`. */
export function subject(observation: Pick<Observation, 'step'>, ranks: readonly number[]): string {
  const hosts = nameHosts(observation, ranks);
  return capitalize(nameRanks(ranks)) + (hosts && ` on ${hosts}`);
}

/** Empty where a host is not known, or their list is long. */
export function nameHosts({ step }: Pick<Observation, 'step'>, ranks: readonly number[]): string {
  const hosts = [...new Set(ranks.map((rank) => step.ranks.hostIndex(rank)))].map(
    (index) => step.run.hosts[index]?.name,
  );
  const isKnown = hosts.length <= MAX_HOSTS_NAMED && hosts.every((host) => host !== undefined);
  const list = isKnown ? formatHostlist(hosts) : '';
  const isShort = hosts.length === 1 || list.length <= MAX_HOSTLIST_LENGTH;
  return isShort ? list : '';
}

/** `MPI_Recv (halo.c:17)`, or where a library has made the call for the program, `H5Dwrite (dump.c:14)`. */
export function callAt({ call, site, place }: PlacedCall): string {
  if (place) return placeName(place, call, place.isSample ? place.seenOn : []);
  return `${call ?? 'MPI'}${site === null ? '' : ` (${site})`}`;
}

function placeName(place: SeenPlace, mpiCall: string | null, seenOn: readonly number[]): string {
  const inside = place.isAmbiguous && place.call !== mpiCall ? `, in ${mpiCall}` : '';
  return `${place.call} (${place.site}${inside}${seenOn.length > 0 ? `, seen on ${nameRanks(seenOn)}` : ''})`;
}

const currentCall = ({ thread, operation }: Wait): PlacedCall => thread.operations[0] ?? operation;

/** The call that began the wait's operation. Where a library made it, only the program's current call is known. */
export function postingCall(wait: Wait): string {
  return callAt(currentCall(wait).place ? currentCall(wait) : wait.operation);
}

/** The same for ranks that have all made one MPI call, though maybe from several places. Some may not be among `waits`. */
export function sharedCall(
  { call, site }: PlacedCall,
  ranks: readonly number[],
  waits: readonly Wait[],
): string {
  const members = new Set(ranks);
  const own = waits.filter(({ rank }) => members.has(rank));
  const byPlace = groupBy(own, (wait) => currentCall(wait).place);
  const seen = [...byPlace.keys()].flatMap((place) => {
    const seenOn = place?.seenOn.filter((rank) => members.has(rank)) ?? [];
    return place && seenOn.length > 0 ? { place, seenOn } : [];
  });
  const named = [...groupBy(seen, ({ place }) => `${place.call} ${place.site}`).values()].flatMap((alike) => {
    const seenOn = sortRanks(alike.flatMap((each) => each.seenOn));
    return alike[0] ? placeName(alike[0].place, call, seenOn.length < members.size ? seenOn : []) : [];
  });
  if (named.length === 0) return callAt({ call, site });
  return [...named.slice(0, MAX_PLACES_NAMED), ...(named.length > MAX_PLACES_NAMED ? ['others'] : [])].join(
    ' or ',
  );
}

/** Which MPI call each of the ranks' places has led to. */
export function citePlaces({ step, places }: Observation, ranks: ReadonlySet<number>): Evidence[] {
  const cited = places.all.flatMap((place) => {
    const seenOn = place.seenOn.filter((rank) => ranks.has(rank));
    const summary = seenOn[0] === undefined ? undefined : step.ranks.get(seenOn[0]);
    if (!summary || summary.call === place.call) return [];
    const text = `On ${nameRanks(seenOn)}, ${place.call} (${place.site}) is in ${callAt(summary)}.`;
    return { text, ranks: seenOn };
  });
  return shownIn('stacks', cited.slice(0, MAX_WAITS_CITED));
}

/** The call that the thread is in, which for a request is not the one that posted it. In a loop, it is the poll that fits. */
function callOf({ thread, operation }: Wait): PlacedCall {
  const current: PlacedCall & Operation = thread.operations[0] ?? operation;
  const isInLibrary = current.place !== undefined && current.place.call !== current.call;
  if (thread.state !== 'polling' || isInLibrary) return current;
  if (operation.kind === 'probe') return operation;
  // Of such a loop's tests only the requests are kept, so it goes by its probe.
  const probe = thread.probes[0] ?? (current.kind === 'probe' ? current : undefined);
  return probe ? { ...probe, call: `a loop with ${probe.call}` } : current;
}

export function waitingCall(wait: Wait): string {
  return callAt(callOf(wait));
}

/** `by MPI_Send (halo.c:12)`. Of a send that is no longer among the recent operations, only the place is known. */
export function lastSendOn(
  sender: RankDetail | undefined,
  { comm, peer, tag, sendSite }: Channel,
): string | undefined {
  const send = [
    ...(sender?.threads.flatMap((thread) => [...thread.recent, ...thread.operations]) ?? []),
    ...(sender?.requests.map((request) => request.operation) ?? []),
  ].findLast((each) => isSend(each) && each.peer === peer && each.tag === tag && each.comm === comm);
  if (send) return `by ${callAt(send)}`;
  return sendSite ? `at ${sendSite}` : undefined;
}

export function waitVerb({ thread }: Wait): string {
  return thread.state === 'polling' ? 'polls' : 'waits';
}

export function stallLimit({ step }: Observation): string {
  return formatDuration(step.run.meta.stallAfterMs);
}

export function commName(observation: Observation, rank: number, comm: string | null): string {
  return observation.entry(rank, comm)?.name ?? 'an unknown communicator';
}

export function tagName(tag: number | null): string {
  return tag === ANY ? 'any tag' : `tag ${tag}`;
}

export function sizeName(bytes: number | null): string {
  return bytes === null ? 'a message' : formatBytes(bytes);
}

function peerName(peer: number | null): string {
  return peer === null || peer === ANY ? 'any rank' : `rank ${peer}`;
}

/** `is in MPI_Barrier (halo.c:20)`, or `has finalized`. */
export function whereabouts({ step, places }: Observation, rank: number): string {
  if (stateOf(step, rank) === 'finished') return 'has finalized';
  return `is in ${callAt({ ...step.ranks.get(rank), place: places.of(rank) })}`;
}

export function purposeOf(observation: Observation, { rank, operation, thread }: Wait): string {
  const { kind, peer, tag, bytes, comm, sequence } = operation;
  const on = `on ${commName(observation, rank, comm)}`;
  const posted =
    thread.operations.includes(operation) || kind === 'probe' ? '' : `, posted by ${callAt(operation)}`;
  if (isSend(operation))
    return ` to send ${sizeName(bytes)} to ${peerName(peer)} with ${tagName(tag)} ${on}${posted}`;
  if (kind === 'receive' || kind === 'probe') {
    return ` for a message from ${peerName(peer)} with ${tagName(tag)} ${on}${posted}`;
  }
  return isCollective(operation) && comm !== null ? `, collective number ${sequence} ${on}${posted}` : posted;
}

export function isCollective({ kind }: Pick<Operation, 'kind'>): boolean {
  return kind === 'collective' || kind === 'persistent-collective';
}

export function inRankOrder(waits: readonly Wait[]): readonly Wait[] {
  const isSorted = waits.every(({ rank }, index) => index === 0 || rank >= (waits[index - 1]?.rank ?? 0));
  return isSorted ? waits : waits.toSorted((a, b) => a.rank - b.rank);
}

const isSameCall = (a: PlacedCall, b: PlacedCall): boolean =>
  a.call === b.call && a.site === b.site && a.place === b.place;

/** Whether `waitingCall` says the same of both. Comparing is far cheaper than wording each. */
export function isInSameCall(a: Wait, b: Wait): boolean {
  return isSameCall(callOf(a), callOf(b));
}

/** Whether `purposeOf` does too. */
function readsAlike(a: Wait, b: Wait): boolean {
  const [one, other] = [a.operation, b.operation];
  const isSameMessage = one.peer === other.peer && one.tag === other.tag && one.comm === other.comm;
  const isSamePurpose = isCollective(one)
    ? one.comm === other.comm && one.sequence === other.sequence
    : isSend(one)
      ? isSameMessage && one.bytes === other.bytes
      : isSameMessage || (one.kind !== 'receive' && one.kind !== 'probe');
  return isSamePurpose && isSameCall(one, other) && isInSameCall(a, b);
}

/** One line for each distinct wait, with the ranks that share it folded together. */
export function citeWaits(observation: Observation, waits: readonly Wait[]): Evidence[] {
  const groups: { text: string; alike: [Wait, ...Wait[]] }[] = [];
  const uncited: number[] = [];
  for (const wait of inRankOrder(waits)) {
    const known = groups.find(({ alike: [first] }) => readsAlike(first, wait));
    if (known) known.alike.push(wait);
    else if (groups.length === MAX_WAITS_CITED) uncited.push(wait.rank);
    else groups.push({ text: `in ${waitingCall(wait)}${purposeOf(observation, wait)}`, alike: [wait] });
  }
  const cited = groups.map(({ text, alike }) => {
    const ranks = sortRanks(alike.map((wait) => wait.rank));
    const verb = alike[0].thread.state === 'polling' ? 'poll' : 'wait';
    return { text: `${capitalize(nameRanks(ranks))} ${verb}${agree(ranks, 's', '')} ${text}.`, ranks };
  });
  const others = sortRanks(uncited);
  const more =
    others.length > 0 ? [{ text: `More waits follow on ${nameRanks(others)}.`, ranks: others }] : [];
  return shownIn('waits', [...cited, ...more]);
}

/** `while ranks 0-2 wait in MPI_Bcast (app.c:9)`. With no waits, it is a linked step or `MPI_Finalize` that waits. */
export function waitersClause(observation: Observation, waits: readonly Wait[]): string {
  const [first] = inRankOrder(waits);
  const linked = first ? undefined : observation.linked.findWait();
  if (linked)
    return `while rank ${linked.rank} of step ${linked.step.id} waits in ${callAt(linked.operation)}`;
  if (!first) return 'while others wait in MPI_Finalize';
  const ranks = waits.filter((wait) => isInSameCall(wait, first)).map((wait) => wait.rank);
  return `while ${nameRanks(ranks)} ${agree(ranks, 'waits', 'wait')} in ${waitingCall(first)}`;
}
