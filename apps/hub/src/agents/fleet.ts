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
import type { Logger } from 'pino';
import { mayReportFor, type Principal } from '../auth/principal.ts';
import { createQueue } from '../queue.ts';
import type { AgentLink } from '../runs/agent-link.ts';
import type { Registry } from '../runs/registry.ts';
import type { HostStore } from '../store/host-store.ts';
import { Conversation } from './conversation.ts';
import { Hosts } from './hosts.ts';
import { Invitations } from './invitations.ts';

export interface ConnectedAgent {
  host: string;
  version: string;
  person: string;
  connectedAt: number;
}

/** The hub's agents. */
export interface Fleet {
  /** Serves one agent. Whatever it gets wrong ends its own connection, and nothing else. */
  accept(connection: Connection, principal: Principal): Receiver;
  /** Every connection, also those of `watch` commands. */
  agents(): ConnectedAgent[];
  readonly hosts: Hosts;
  /** How many connections have been ended for what they said. */
  readonly refusals: number;
}

type Hello = Extract<AgentMessage, { type: 'hello' }>;

export async function createFleet(registry: Registry, store: HostStore, log: Logger): Promise<Fleet> {
  const connected = new Set<ConnectedAgent>();
  const hosts = new Hosts(store, await store.all());
  const invitations = new Invitations(() => hosts.agents().values());
  let refusals = 0;

  function accept(connection: Connection, principal: Principal): Receiver {
    const link: AgentLink = (message) => connection.send(encodeMessage(message));
    let greeted: { agent: ConnectedAgent; conversation: Conversation } | undefined;
    let isRefused = false;
    const inOrder = createQueue();

    function handle(message: AgentMessage): void | Promise<void> {
      if (message.type !== 'hello') {
        if (!greeted) throw new RankwatchError('malformed', 'the first message must be hello');
        return greeted.conversation.hear(message);
      }
      if (greeted) throw new RankwatchError('malformed', 'the agent said hello twice');
      const agent = greet(message, principal);
      greeted = {
        agent,
        conversation: new Conversation({ hello: message, principal, link, registry, hosts, invitations }),
      };
      connected.add(agent);
    }

    return {
      receive: (frame) =>
        void inOrder(async () => {
          if (isRefused) return;
          try {
            await handle(decodeAgentMessage(frame));
          } catch (error) {
            isRefused = true;
            refusals++;
            const host = greeted?.agent.host ?? principal.person;
            log.warn({ host, err: error }, `refused the agent of ${host}`);
            link({ type: 'refused', reason: truncate(messageOf(error), 1000) });
            connection.close();
          }
        }),
      closed: () =>
        void inOrder(() => {
          if (greeted) connected.delete(greeted.agent);
          greeted?.conversation.end();
        }),
    };
  }

  return {
    accept,
    hosts,
    agents: () => [...connected],
    get refusals() {
      return refusals;
    },
  };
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
