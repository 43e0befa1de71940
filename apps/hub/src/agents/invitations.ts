import type { RunMeta, Ticket } from '@rankwatch/core';
import type { AgentLink } from '../runs/agent-link.ts';
import type { StandingAgent } from './standing-agent.ts';

/** A run that is diagnosed by its own `watch`, whose ranks may also be on hosts with standing agents. */
export interface Inviter {
  meta: RunMeta;
  host: string;
  uid: number;
  link: AgentLink;
  ticket?: Ticket;
}

/** Introduces each `watch` to the standing agents of the same user. They then talk without the hub. */
export class Invitations {
  readonly #inviters = new Map<string, Inviter>();
  readonly #agents: () => Iterable<StandingAgent>;

  constructor(agents: () => Iterable<StandingAgent>) {
    this.#agents = agents;
  }

  open(inviter: Inviter): void {
    this.#inviters.set(inviter.meta.id, inviter);
    if (this.#guestsOf(inviter).length > 0) inviter.link({ type: 'peers', run: inviter.meta.id });
  }

  invite(run: string, link: AgentLink, ticket: Ticket): void {
    const inviter = this.#inviters.get(run);
    if (inviter?.link !== link) return;
    inviter.ticket = ticket;
    for (const guest of this.#guestsOf(inviter)) guest.link({ type: 'invite', meta: inviter.meta, ticket });
  }

  close(run: string, link: AgentLink): void {
    const inviter = this.#inviters.get(run);
    if (inviter?.link !== link) return;
    this.#inviters.delete(run);
    for (const guest of inviter.ticket ? this.#guestsOf(inviter) : [])
      guest.link({ type: 'invite', meta: inviter.meta, ticket: null });
  }

  /** Tells an agent that has just come of the runs that are under way. */
  welcome(agent: StandingAgent): void {
    for (const inviter of this.#inviters.values()) {
      const { meta, ticket } = inviter;
      if (!isGuestOf(inviter, agent)) continue;
      if (ticket) agent.link({ type: 'invite', meta, ticket });
      else inviter.link({ type: 'peers', run: meta.id });
    }
  }

  #guestsOf(inviter: Inviter): StandingAgent[] {
    return [...this.#agents()].filter((agent) => isGuestOf(inviter, agent));
  }
}

function isGuestOf({ uid, host }: Inviter, { offer, name }: StandingAgent): boolean {
  return offer.uid === uid && name !== host;
}
