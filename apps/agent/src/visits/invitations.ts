import { existsSync } from 'node:fs';
import type { Order, RunMeta, Ticket } from '@rankwatch/core';
import type { Agent } from '../agent.ts';
import { markStanding, openUserFolder, runFolderOf } from '../segments/folder.ts';
import { folderTagOf } from '../uplink/ticket.ts';
import { visitRun, type Visit } from './visit.ts';

const LOOK_EVERY_MS = 100;

/** A hub invites all of a user's standing agents to each of that user's runs. One goes only if ranks appear on its host. */
export class Invitations {
  readonly #agent: Agent;
  readonly #log: (line: string) => void;
  readonly #open = new Map<string, { meta: RunMeta; ticket: Ticket }>();
  readonly #visits = new Map<string, Visit>();
  readonly #timer = setInterval(() => this.#look(), LOOK_EVERY_MS);
  #unmark: (() => void) | undefined;

  constructor(agent: Agent, log: (line: string) => void) {
    this.#agent = agent;
    this.#log = log;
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

  take({ meta, ticket }: Order<'invite'>): void {
    if (ticket) this.#open.set(meta.id, { meta, ticket });
    this.#look();
    if (!ticket) this.#open.delete(meta.id);
  }

  /** The hub repeats those that still hold on each new connection. */
  forget(): void {
    this.#open.clear();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#unmark?.();
    for (const visit of this.#visits.values()) visit.handOver();
  }

  #look(): void {
    for (const [id, { meta, ticket }] of this.#open) {
      if (this.#visits.has(id) || !hasRanksHere(id, ticket)) continue;
      this.#open.delete(id);
      let hasComplained = false;
      const visit = visitRun(this.#agent, meta, ticket, (problem) => {
        if (!hasComplained) this.#log(`run ${id}: ${problem}`);
        hasComplained = true;
      });
      if (!visit) continue;
      this.#visits.set(id, visit);
      void visit.ended.then(() => this.#visits.delete(id));
    }
  }
}

function hasRanksHere(runId: string, { secret }: Ticket): boolean {
  try {
    return existsSync(runFolderOf(openUserFolder(), { runId, tag: folderTagOf(secret) }));
  } catch {
    return false;
  }
}
