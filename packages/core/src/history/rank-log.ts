import { groupBy } from '../collections/memo.ts';
import type { HistoryEntry } from '../model/history.ts';
import { packRanks } from '../model/rank-runs.ts';
import { shownStates } from '../model/summary.ts';
import { hostOf, quietMs, shownStateOf, type StepState } from '../state/step-state.ts';
import { packSpells, type Spell } from '../state/history-changes.ts';

/** Ranks that stopped within one sample of each other share a change. */
const SINCE_STEP_MS = 250;
const NO_CALL = { call: null, site: null, peer: null, tag: null, bytes: null };

/** What a history last said of each rank of one world. */
export class RankLog {
  readonly #step: StepState;
  readonly #state: Int8Array;
  readonly #ops: Float64Array;
  readonly #sinceMs: Float64Array;
  readonly #isPlaced: Uint8Array;
  readonly #site: (string | null)[];

  constructor(step: StepState) {
    const { size } = step.ranks;
    this.#step = step;
    this.#state = new Int8Array(size).fill(-1);
    this.#ops = new Float64Array(size);
    this.#sinceMs = new Float64Array(size);
    this.#isPlaced = new Uint8Array(size);
    this.#site = Array.from({ length: size }, () => null);
  }

  /** When the rank's present spell began, if something read at this operation counter describes it. */
  sinceMs(rank: number, ops: number): number | null {
    const state = shownStates[this.#state[rank] ?? 0];
    const isStill = state !== 'running' && state !== 'unknown' && ops === this.#ops[rank];
    return isStill ? (this.#sinceMs[rank] ?? null) : null;
  }

  changes(atMs: number): Pick<HistoryEntry, 'changes' | 'placed'> {
    const step = this.#step;
    const spells: Spell[] = [];
    const newHosts = new Set<number>();
    for (let rank = 0; rank < step.ranks.size; rank++) {
      const spell = this.#newSpell(rank, atMs);
      if (spell) spells.push(spell);
      if (this.#isPlaced[rank] || step.ranks.hostIndex(rank) === -1) continue;
      this.#isPlaced[rank] = 1;
      newHosts.add(step.ranks.hostIndex(rank));
    }
    const moved =
      newHosts.size === 0
        ? []
        : [...this.#isPlaced.keys()].filter((rank) => newHosts.has(step.ranks.hostIndex(rank)));
    const placed = [...groupBy(moved, (rank) => hostOf(step, rank)?.name ?? '')];
    return {
      changes: packSpells(spells),
      placed: placed.map(([host, ranks]) => ({ host, ranks: packRanks(ranks) })),
    };
  }

  #newSpell(rank: number, atMs: number): Spell | undefined {
    const { ranks } = this.#step;
    const state = shownStateOf(this.#step, rank);
    const isSameState = shownStates[this.#state[rank] ?? 0] === state;
    const hasCall = state !== 'running' && state !== 'unknown';
    const isSameSpell = isSameState && this.#ops[rank] === ranks.ops(rank);
    // A call's source line can come later than the call.
    if (hasCall ? isSameSpell && this.#site[rank] === ranks.site(rank) : isSameState) return undefined;

    const beganMs = Math.max(
      0,
      Math.floor((atMs - quietMs(this.#step, rank)) / SINCE_STEP_MS) * SINCE_STEP_MS,
    );
    const sinceMs = isSameSpell ? (this.#sinceMs[rank] ?? 0) : hasCall ? beganMs : atMs;
    const { call, site, peer, tag, bytes } = hasCall ? ranks.get(rank) : NO_CALL;
    this.#state[rank] = shownStates.indexOf(state);
    this.#ops[rank] = ranks.ops(rank);
    this.#sinceMs[rank] = sinceMs;
    this.#site[rank] = site;
    return { rank, state, sinceMs, call, site, peer, tag, bytes };
  }
}
