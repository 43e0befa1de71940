/** Packs what ranks did into changes, and takes it out again. */
import { groupBy } from '../collections/memo.ts';
import type { RankChange } from '../model/history.ts';
import { packRanks, unpackRanks } from '../model/rank-runs.ts';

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
  const replaced = new Set(later.flatMap(({ ranks }) => unpackRanks(ranks)));
  const kept = earlier.flatMap((change) =>
    packSpells(spellsOf(change).filter(({ rank }) => !replaced.has(rank))),
  );
  return [...kept, ...later];
}
