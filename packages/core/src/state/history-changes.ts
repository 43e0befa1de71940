/** Packs what ranks did into changes, and takes it out again. */
import { groupBy } from '../collections/memo.ts';
import { countFindingRanks } from '../model/finding.ts';
import type { HistoryEntry, RankChange } from '../model/history.ts';
import { appendRank, countRanks, packRanks, unpackRanks, type RankRuns } from '../model/rank-runs.ts';

/** What one rank did from `sinceMs` on. */
export interface Spell extends Omit<RankChange, 'ranks' | 'peers'> {
  rank: number;
  peer: number | null;
}

/** The spells must be in the order of their ranks. */
export function packSpells(spells: readonly Spell[]): RankChange[] {
  const groups = groupBy(
    spells,
    ({ state, call, site, tag, bytes, sinceMs }) => `${state} ${sinceMs} ${tag} ${bytes} ${call} ${site}`,
  );
  return [...groups.values()].flatMap((alike) => {
    const [first] = alike;
    if (!first) return [];
    const { state, call, site, tag, bytes, sinceMs, peer } = first;
    const peers = alike.every((each) => each.peer === peer) ? [peer] : alike.map((each) => each.peer);
    return { ranks: packRanks(alike.map(({ rank }) => rank)), state, call, site, tag, bytes, sinceMs, peers };
  });
}

export function spellsOf({ ranks, peers, state, call, site, tag, bytes, sinceMs }: RankChange): Spell[] {
  return unpackRanks(ranks).map((rank, index) => {
    const peer = peers[peers.length === 1 ? 0 : index] ?? null;
    return { rank, peer, state, call, site, tag, bytes, sinceMs };
  });
}

/** The changes that take ranks to where `earlier` and then `later` would. */
export function joinChanges(earlier: RankChange[], later: RankChange[]): RankChange[] {
  if (earlier.length === 0 || later.length === 0) return [...earlier, ...later];
  const runs = later.flatMap(({ ranks }) => ranks);
  const isReplaced = new Uint8Array(
    runs.reduce((size, [first, count, stride]) => Math.max(size, first + (count - 1) * stride + 1), 0),
  );
  forEachRank(runs, (rank) => (isReplaced[rank] = 1));
  const kept = earlier.flatMap((change) => {
    const [ranks, peers]: [RankRuns, RankChange['peers']] = [[], []];
    forEachRank(change.ranks, (rank, index) => {
      if (isReplaced[rank]) return;
      appendRank(ranks, rank);
      if (change.peers.length > 1) peers.push(change.peers[index] ?? null);
    });
    return ranks.length > 0 ? { ...change, ranks, peers: peers.length > 0 ? peers : change.peers } : [];
  });
  return [...kept, ...later];
}

/** It makes no list, since there can be a million. */
function forEachRank(runs: RankRuns, visit: (rank: number, index: number) => void): void {
  let index = 0;
  for (const [first, count, stride] of runs)
    for (let step = 0; step < count; step++) visit(first + step * stride, index++);
}

export function countEntryRanks({ placed, changes, findings }: HistoryEntry): number {
  const ofFindings = findings.reduce((sum, finding) => sum + countFindingRanks(finding), 0);
  return [...placed, ...changes].reduce((sum, { ranks }) => sum + countRanks(ranks), ofFindings);
}
