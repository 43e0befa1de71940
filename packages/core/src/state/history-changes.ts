/** Packs what ranks did into changes, and takes it out again. */
import { remember } from '../collections/memo.ts';
import { countFindingRanks } from '../model/finding.ts';
import type { HistoryEntry, RankChange } from '../model/history.ts';
import { appendRank, countRanks, unpackRanks, type RankRuns } from '../model/rank-runs.ts';

/** What one rank did from `sinceMs` on. */
export interface Spell extends Omit<RankChange, 'ranks' | 'peers'> {
  rank: number;
  peer: number | null;
}

interface AlikeSpells extends Pick<RankChange, 'ranks' | 'peers'> {
  first: Spell;
}

const isAlike = (a: Spell, b: Spell): boolean =>
  a.state === b.state &&
  a.sinceMs === b.sinceMs &&
  a.tag === b.tag &&
  a.bytes === b.bytes &&
  a.call === b.call &&
  a.site === b.site;

/** It keeps no spell but the first of each change, since there can be a million. */
export class ChangePacker {
  readonly #groups = new Map<string, AlikeSpells>();
  #last: AlikeSpells | undefined;

  /** In the order of their ranks. */
  add(spell: Spell): void {
    if (!this.#last || !isAlike(this.#last.first, spell)) {
      const { state, call, site, tag, bytes, sinceMs } = spell;
      const key = `${state} ${sinceMs} ${tag} ${bytes} ${call} ${site}`;
      this.#last = remember(this.#groups, key, () => ({ first: spell, ranks: [], peers: [] }));
    }
    appendRank(this.#last.ranks, spell.rank);
    this.#last.peers.push(spell.peer);
  }

  get changes(): RankChange[] {
    return [...this.#groups.values()].map(({ first, ranks, peers }) => {
      const { state, call, site, tag, bytes, sinceMs, peer } = first;
      return {
        ranks,
        state,
        call,
        site,
        tag,
        bytes,
        sinceMs,
        peers: peers.every((each) => each === peer) ? [peer] : peers,
      };
    });
  }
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
export function forEachRank(runs: RankRuns, visit: (rank: number, index: number) => void): void {
  let index = 0;
  for (const [first, count, stride] of runs)
    for (let step = 0; step < count; step++) visit(first + step * stride, index++);
}

export function countEntryRanks({ placed, changes, findings }: HistoryEntry): number {
  const ofFindings = findings.reduce((sum, finding) => sum + countFindingRanks(finding), 0);
  return [...placed, ...changes].reduce((sum, { ranks }) => sum + countRanks(ranks), ofFindings);
}
