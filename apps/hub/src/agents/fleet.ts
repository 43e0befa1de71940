import {
  decodeAgentMessage,
  encodeMessage,
  messageOf,
  PROTOCOL_VERSION,
  RankwatchError,
  truncate,
  type AgentMessage,
  type Connection,
  type Receiver,
} from '@rankwatch/core';
import { mayReportFor, type Principal } from '../auth/principal.ts';
import type { AgentLink, LiveRun } from '../runs/live-run.ts';
import type { Registry } from '../runs/registry.ts';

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
}

type Hello = Extract<AgentMessage, { type: 'hello' }>;

export function createFleet(registry: Registry, log: (line: string) => void): Fleet {
  const connected = new Set<ConnectedAgent>();

  function accept(connection: Connection, principal: Principal): Receiver {
    const link: AgentLink = (message) => connection.send(encodeMessage(message));
    const runs = new Map<string, LiveRun>();
    let agent: ConnectedAgent | undefined;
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
      } else if (message.type === 'open') {
        const run = registry.open(message.meta, principal.person);
        runs.set(message.meta.id, run);
        run.attach(agent.host, link, message.diagnosedBy);
      } else if (message.type === 'facts') {
        opened(message.run).takeFacts(agent.host, message.seq, message.facts);
      } else {
        opened(message.run).takeSamples(agent.host, message.samples);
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
        for (const run of runs.values()) run.detach(agent.host, link);
      },
    };
  }

  return { accept, agents: () => [...connected] };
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
