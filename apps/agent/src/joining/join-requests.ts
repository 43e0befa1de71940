import type { FromHub } from '@rankwatch/core';
import type { Agent } from '../runs/agent.ts';
import { listRunFolders, markStanding, openUserFolder } from '../segments/folder.ts';
import type { Uplink } from '../uplink/uplink.ts';
import { joinRun, type JoinedRun } from './joined-run.ts';

const LOOK_EVERY_MS = 125;
const ASK_EVERY_MS = 1000;

/** Ranks whose `watch` is on another host make their run's folder themselves. A standing agent then asks its hub how to join. */
export class JoinRequests {
  readonly #agent: Agent;
  readonly #uplink: Uplink;
  readonly #onProblem: (run: string, problem: string) => void;
  readonly #joined = new Map<string, JoinedRun>();
  readonly #timer = setInterval(() => this.#look(), LOOK_EVERY_MS);
  #asked = new Map<string, { tag: string; atMs: number }>();
  #unmark: (() => void) | undefined;

  constructor(agent: Agent, uplink: Uplink, onProblem: (run: string, problem: string) => void) {
    this.#agent = agent;
    this.#uplink = uplink;
    this.#onProblem = onProblem;
    this.mark();
  }

  /** Also now and then, since systemd empties a user's /dev/shm at their logout. */
  mark(): void {
    try {
      this.#unmark = markStanding(openUserFolder());
    } catch {
      // `rankwatch doctor` says what is wrong with the folder.
    }
  }

  take({ meta, key }: FromHub<'key'>): void {
    const tag = this.#asked.get(meta.id)?.tag;
    if (tag === undefined || this.#joined.has(meta.id)) return;
    let hasComplained = false;
    const joined = joinRun(this.#agent, { meta, tag, key }, (problem) => {
      if (!hasComplained) this.#onProblem(meta.id, problem);
      hasComplained = true;
    });
    if (!joined) return;
    this.#joined.set(meta.id, joined);
    void joined.ended.then(() => this.#joined.delete(meta.id));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#unmark?.();
    for (const joined of this.#joined.values()) joined.handOver();
  }

  #look(): void {
    const now = performance.now();
    const unread = this.#uplink.isConnected ? listRunFolders().filter(({ isLeased }) => !isLeased) : [];
    this.#asked = new Map(
      unread.map(({ runId, tag }) => {
        const before = this.#asked.get(runId);
        if (before && now - before.atMs < ASK_EVERY_MS) return [runId, before];
        this.#uplink.send({ type: 'join', run: runId, tag });
        return [runId, { tag, atMs: now }];
      }),
    );
  }
}
