import { blankList, countUp } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import { sortRanks } from '../formats/ranks.ts';
import type { HistoryEntry } from '../model/history.ts';
import { limits } from '../model/limits.ts';
import { packRanks } from '../model/rank-runs.ts';
import { rankStates } from '../model/summary.ts';
import { isSiteRun } from '../site/site-run.ts';
import { ChangePacker, type Spell } from '../state/history-changes.ts';
import { areShownRunning, quietMs, shownStateOf, type StepState } from '../state/step-state.ts';

/** Ranks that stopped within one sample of each other share a change. */
const SINCE_STEP_MS = 250;
const NO_CALL = { call: null, site: null, peer: null, tag: null, bytes: null };

const RUNNING = rankStates.indexOf('running');

/** A host's ranks, when they were last looked at. */
interface HostLook {
  count: number;
  running: number;
  seq: number;
  /** What else their shown states depended on, but the clock. */
  circumstances: number;
}

const newLook = (): HostLook => ({ count: 0, running: 0, seq: 0, circumstances: 0 });

/** What a history last said of each rank of one world. It looks only at the hosts on which something may have changed. */
export class RankLog {
  readonly #step: StepState;
  readonly #state: Int8Array;
  readonly #ops: Float64Array;
  readonly #sinceMs: Float64Array;
  readonly #site: (string | null | undefined)[];
  readonly #looks = new Map<number, HostLook>();
  /** Of running ranks, where those are kept. */
  readonly #calls = new Map<number, string>();
  #isFirst = true;

  constructor(step: StepState) {
    const { size } = step.ranks;
    this.#step = step;
    this.#state = new Int8Array(size).fill(-1);
    this.#ops = new Float64Array(size);
    this.#sinceMs = new Float64Array(size);
    this.#site = blankList(size);
  }

  /** When the rank's present spell began, if something read at this operation counter describes it. */
  sinceMs(rank: number, ops: number): number | null {
    const state = rankStates[this.#state[rank] ?? 0];
    const isStill = state !== 'running' && state !== 'unknown' && ops === this.#ops[rank];
    return isStill ? (this.#sinceMs[rank] ?? null) : null;
  }

  changes(atMs: number): Pick<HistoryEntry, 'changes' | 'placed'> {
    const step = this.#step;
    const { ranks, run } = step;
    const ofRun = Number(run.isLost) + 2 * Number(run.endedBy !== null) + 4 * Number(step.outcome !== null);
    // Only of a small step do agents tell the calls of ranks that run, and a site's hub holds thousands of those.
    const keepsCalls = ranks.size <= limits.focusedRanks && !isSiteRun(run);
    const placed: HistoryEntry['placed'] = [];
    const due: number[] = [];
    for (const [index, own] of ranks.byHost) {
      const host = run.hosts[index];
      if (!host) continue;
      const look = remember(this.#looks, index, newLook);
      const circumstances = ofRun + 8 * Number(host.silent);
      if (look.count < own.ranks.length)
        placed.push({ host: host.name, ranks: packRanks(sortRanks(own.ranks)) });
      else if (!keepsCalls && look.running === look.count && areShownRunning(step, host, own)) continue;
      // The clock alone only ever takes a rank out of `running`.
      else if (look.running === 0 && look.seq === own.seq && look.circumstances === circumstances) continue;
      Object.assign(look, { count: own.ranks.length, running: 0, seq: own.seq, circumstances });
      for (const rank of own.ranks) due.push(rank);
    }

    const packer = new ChangePacker();
    for (const rank of this.#isFirst ? countUp(ranks.size) : sortRanks(due)) {
      const spell = this.#newSpell(rank, atMs, keepsCalls);
      if (spell) packer.add(spell);
      const look = this.#state[rank] === RUNNING && this.#looks.get(ranks.hostIndex(rank));
      if (look) look.running++;
    }
    this.#isFirst = false;
    const firstOf = (each: HistoryEntry['placed'][number]): number => each.ranks[0]?.[0] ?? 0;
    return { changes: packer.changes, placed: placed.toSorted((a, b) => firstOf(a) - firstOf(b)) };
  }

  #newSpell(rank: number, atMs: number, keepsCalls: boolean): Spell | undefined {
    const { ranks } = this.#step;
    const state = shownStateOf(this.#step, rank);
    const isSameState = rankStates[this.#state[rank] ?? 0] === state;
    const hasCall = state !== 'running' && state !== 'unknown';
    const isSameSpell = isSameState && this.#ops[rank] === ranks.ops(rank);
    const isSameCall = hasCall || !keepsCalls || !this.#noteCall(rank);
    // A call's source line can come later than the call.
    if (hasCall ? isSameSpell && this.#site[rank] === ranks.site(rank) : isSameState && isSameCall)
      return undefined;

    const beganMs = Math.max(
      0,
      Math.floor((atMs - quietMs(this.#step, rank)) / SINCE_STEP_MS) * SINCE_STEP_MS,
    );
    const sinceMs = !hasCall ? atMs : isSameSpell ? (this.#sinceMs[rank] ?? 0) : beganMs;
    const { call, site, peer, tag, bytes } = hasCall || keepsCalls ? ranks.get(rank) : NO_CALL;
    this.#state[rank] = rankStates.indexOf(state);
    this.#ops[rank] = ranks.ops(rank);
    this.#sinceMs[rank] = sinceMs;
    this.#site[rank] = site;
    return { rank, state, sinceMs, call, site, peer, tag, bytes };
  }

  /** Returns whether it is another than at the last look. */
  #noteCall(rank: number): boolean {
    const { call, site, peer, tag, bytes } = this.#step.ranks.get(rank);
    const [before, now] = [this.#calls.get(rank), `${call} ${site} ${peer} ${tag} ${bytes}`];
    this.#calls.set(rank, now);
    return now !== before;
  }
}
