import { hostOfRank, RankwatchError, type AgentMessage } from '@rankwatch/core';
import type { Principal } from '../auth/principal.ts';
import type { AgentLink } from '../runs/agent-link.ts';
import type { LiveRun } from '../runs/live-run.ts';
import type { Registry } from '../runs/registry.ts';
import type { Hosts } from './hosts.ts';
import type { Invitations } from './invitations.ts';
import { StandingAgent, type Offer } from './standing-agent.ts';

type Message<Type extends AgentMessage['type']> = Extract<AgentMessage, { type: Type }>;

export interface ConversationOptions {
  hello: Message<'hello'>;
  principal: Principal;
  link: AgentLink;
  registry: Registry;
  hosts: Hosts;
  invitations: Invitations;
}

/** What one agent says after its hello. Whatever it may not say is thrown. */
export class Conversation {
  readonly #options: ConversationOptions;
  readonly #host: string;
  readonly #runs = new Map<string, { run: LiveRun; isRelay: boolean }>();
  #standing: StandingAgent | undefined;

  constructor(options: ConversationOptions) {
    this.#options = options;
    this.#host = options.hello.host;
  }

  hear(message: Exclude<AgentMessage, { type: 'hello' }>): void | Promise<void> {
    const { hosts, invitations, link } = this.#options;
    if (this.#standing)
      hosts.hear(this.#standing, message.type === 'inventory' ? message.inventory : undefined);
    switch (message.type) {
      case 'inventory':
        return;
      case 'offer':
        return this.#offer(message);
      case 'checked':
        return this.#standing?.answer(message.run, message.problem);
      case 'open':
        return this.#open(message);
      case 'facts': {
        const { run, isRelay } = this.#opened(message.run);
        return run.takeFacts(this.#host, message.seq, message.facts, isRelay);
      }
      case 'samples':
        return this.#takeSamples(message);
      case 'output':
        return this.#opened(message.run).run.takeOutput(message.output);
      case 'invite':
        return invitations.invite(message.run, link, message.ticket);
      case 'close':
        return this.#close(message.run);
      case 'address':
      case 'lookup':
        return this.#exchangeAddress(message);
    }
  }

  end(): void {
    for (const id of this.#runs.keys()) this.#close(id);
    if (this.#standing) this.#options.hosts.leave(this.#standing);
    this.#standing?.disconnected();
  }

  #opened(id: string): { run: LiveRun; isRelay: boolean } {
    const opened = this.#runs.get(id);
    if (!opened) throw new RankwatchError('malformed', `run ${id} was not opened on this connection`);
    return opened;
  }

  async #offer(offer: Offer): Promise<void> {
    const { hello, principal, link, registry, hosts, invitations } = this.#options;
    // Anybody may watch their own job, but a host's results are trusted by whoever launches on it.
    if (principal.role === 'user')
      throw new RankwatchError('forbidden', 'a user token cannot run benchmarks');
    if (this.#standing) return;
    this.#standing = new StandingAgent(this.#host, link, offer);
    hosts.arrive(this.#standing, hello.version);
    invitations.welcome(this.#standing);
    // The agent may be a new one, which knows nothing of what the last was doing.
    for (const { meta, job, bench } of await registry.launchedOn(this.#host)) {
      if (job) link({ type: 'follow', meta, job });
      else if (bench)
        link({
          type: 'resume',
          meta,
          plan: { spec: bench.spec, hosts: bench.shares.map(({ host }) => host) },
        });
    }
    link({ type: 'briefed' });
  }

  async #open({ meta, diagnosedBy, uid }: Message<'open'>): Promise<void> {
    const { principal, link, registry, invitations } = this.#options;
    const host = this.#host;
    const run = await registry.open(meta, principal.person, this.#standing?.name);
    const isRelay = diagnosedBy === 'sender' && (principal.role !== 'agent' || run.state.job?.host === host);
    this.#runs.set(meta.id, { run, isRelay });
    run.attach(host, link, diagnosedBy);
    if (isRelay && uid !== undefined) invitations.open({ meta, host, uid, link });
  }

  #close(id: string): void {
    const { link, invitations } = this.#options;
    this.#opened(id).run.links.remove(this.#host, link);
    this.#runs.delete(id);
    invitations.close(id, link);
  }

  #takeSamples({ run: id, samples, of }: Message<'samples'>): void {
    const { run, isRelay } = this.#opened(id);
    if (of && of.host !== this.#host && !isRelay)
      throw new RankwatchError('forbidden', `${this.#host} may not report for ${of.host}`);
    run.takeSamples(of?.host ?? this.#host, samples, of?.silent);
  }

  #exchangeAddress(message: Message<'address' | 'lookup'>): void {
    const { state, directory } = this.#opened(message.run).run;
    const home = state.bench ? hostOfRank(state.bench, message.rank) : undefined;
    if (home === undefined || (message.type === 'address' && home !== this.#host)) {
      throw new RankwatchError(
        'forbidden',
        `${this.#host} has no business with rank ${message.rank} of run ${state.meta.id}`,
      );
    }
    if (message.type === 'address') directory.publish(message.rank, message.address);
    else directory.lookUp(message.rank, this.#options.link);
  }
}
