import {
  decodeAgentMessage,
  encodeMessage,
  hostOfRank,
  messageOf,
  PROTOCOL_VERSION,
  RankwatchError,
  truncate,
  type AgentMessage,
  type Connection,
  type Receiver,
} from '@rankwatch/core';
import { mayReportFor, type Principal } from '../auth/principal.ts';
import type { AgentLink } from '../runs/agent-link.ts';
import type { LiveRun } from '../runs/live-run.ts';
import type { Registry } from '../runs/registry.ts';
import { BenchHost } from './bench-host.ts';

export interface ConnectedAgent {
  host: string;
  version: string;
  person: string;
  connectedAt: number;
}

/** The agents that are connected now. */
export interface Fleet {
  /** Serves one agent. Whatever it gets wrong ends its own connection, and nothing else. */
  accept(connection: Connection, principal: Principal): Receiver;
  agents(): ConnectedAgent[];
  /** By name. Where a host has several agents that run benchmarks, the newest. */
  benchHosts(): Map<string, BenchHost>;
}

type Hello = Extract<AgentMessage, { type: 'hello' }>;

export function createFleet(registry: Registry, log: (line: string) => void): Fleet {
  const connected = new Set<ConnectedAgent>();
  const offers = new Set<BenchHost>();

  function accept(connection: Connection, principal: Principal): Receiver {
    const link: AgentLink = (message) => connection.send(encodeMessage(message));
    const runs = new Map<string, LiveRun>();
    let agent: ConnectedAgent | undefined;
    let offer: BenchHost | undefined;
    let isRefused = false;

    function opened(id: string): LiveRun {
      const run = runs.get(id);
      if (!run) throw new RankwatchError('malformed', `run ${id} was not opened on this connection`);
      return run;
    }

    function handle(message: AgentMessage): void {
      if (message.type === 'hello') {
        if (agent) throw new RankwatchError('malformed', 'the agent said hello twice');
        agent = greet(message, principal);
        connected.add(agent);
      } else if (!agent) {
        throw new RankwatchError('malformed', 'the first message must be hello');
      } else {
        serve(agent.host, message);
      }
    }

    function serve(host: string, message: Exclude<AgentMessage, Hello>): void {
      switch (message.type) {
        case 'open': {
          const run = registry.open(message.meta, principal.person, offer?.name);
          runs.set(message.meta.id, run);
          return run.attach(host, link, message.diagnosedBy);
        }
        case 'facts':
          return opened(message.run).takeFacts(host, message.seq, message.facts);
        case 'samples':
          return opened(message.run).takeSamples(host, message.samples);
        case 'close':
          opened(message.run).detach(host, link);
          return void runs.delete(message.run);
        case 'offer':
          // Anybody may watch their own job, but a host's results are trusted by whoever launches on it.
          if (principal.role === 'user')
            throw new RankwatchError('forbidden', 'a user token cannot run benchmarks');
          offer ??= new BenchHost(host, link);
          return void offers.add(offer);
        case 'checked':
          return offer?.answer(message.run, message.problem);
        case 'address':
        case 'lookup':
          return exchangeAddress(opened(message.run), host, link, message);
      }
    }

    return {
      receive(frame) {
        if (isRefused) return;
        try {
          handle(decodeAgentMessage(frame));
        } catch (error) {
          isRefused = true;
          log(`refused the agent of ${agent?.host ?? principal.person}: ${messageOf(error)}`);
          link({ type: 'refused', reason: truncate(messageOf(error), 1000) });
          connection.close();
        }
      },
      closed() {
        if (!agent) return;
        connected.delete(agent);
        if (offer) offers.delete(offer);
        offer?.disconnected();
        for (const run of runs.values()) run.detach(agent.host, link);
      },
    };
  }

  return {
    accept,
    agents: () => [...connected],
    benchHosts: () => new Map([...offers].map((host) => [host.name, host])),
  };
}

function exchangeAddress(
  { state, directory }: LiveRun,
  host: string,
  link: AgentLink,
  message: Extract<AgentMessage, { type: 'address' | 'lookup' }>,
): void {
  const home = state.bench ? hostOfRank(state.bench, message.rank) : undefined;
  if (home === undefined || (message.type === 'address' && home !== host)) {
    throw new RankwatchError(
      'forbidden',
      `${host} has no business with rank ${message.rank} of run ${state.meta.id}`,
    );
  }
  if (message.type === 'address') directory.publish(message.rank, message.address);
  else directory.lookUp(message.rank, link);
}

function greet({ protocol, host, version }: Hello, principal: Principal): ConnectedAgent {
  if (protocol !== PROTOCOL_VERSION) {
    const older = protocol < PROTOCOL_VERSION ? 'agent' : 'hub';
    const versions = `the agent speaks protocol ${protocol} and the hub ${PROTOCOL_VERSION}`;
    throw new RankwatchError('unavailable', `${versions}; upgrade the ${older}`);
  }
  if (!mayReportFor(principal, host)) {
    throw new RankwatchError('forbidden', `this ${principal.role} token may not report for ${host}`);
  }
  return { host, version, person: principal.person, connectedAt: Date.now() };
}
