/** The far ends of a hub's websockets, driven frame by frame so that a test can also get them wrong. */
import { once } from 'node:events';
import {
  AGENT_PATH,
  decodeHubMessage,
  encodeMessage,
  PROTOCOL_VERSION,
  type AgentMessage,
  type Fact,
  type HubMessage,
  type RankSummary,
  type RunMeta,
} from '@rankwatch/core';
import { onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { metaOf, RUN } from './samples.ts';

/** Generous, since the machine may be busy. No test waits this long unless it fails. */
export const PATIENCE = { timeout: 15_000, interval: 10 };

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });

/** Rejects with the HTTP status if the hub refuses the upgrade. */
export async function openSocket(url: string, headers: Record<string, string>): Promise<WebSocket> {
  const socket = new WebSocket(url.replace(/^http/, 'ws'), { headers });
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  // A hub that drops a connection may reset it.
  return socket.on('error', () => {});
}

export class AgentSocket {
  readonly socket: WebSocket;
  readonly received: HubMessage[] = [];
  /** Resolves to the close code. */
  readonly closed: Promise<number>;

  static async connect(url: string, token: string): Promise<AgentSocket> {
    return new AgentSocket(await openSocket(url + AGENT_PATH, bearer(token)));
  }

  constructor(socket: WebSocket) {
    this.socket = socket.on('message', (frame: Buffer) => this.received.push(decodeHubMessage(frame)));
    this.closed = new Promise((resolve) => socket.on('close', resolve));
  }

  send(message: AgentMessage): void {
    this.socket.send(encodeMessage(message));
  }

  hello(host = 'n01'): this {
    this.send({ type: 'hello', protocol: PROTOCOL_VERSION, host, version: '1.0.0' });
    return this;
  }

  /** Resolves to the number of the last fact that the hub holds. */
  open(meta: RunMeta = metaOf(RUN), diagnosedBy: 'hub' | 'sender' = 'sender'): Promise<number> {
    return this.#storedAfter({ type: 'open', meta, diagnosedBy });
  }

  /** Resolves to the number of the last fact that the hub holds. */
  report(seq: number, facts: Fact[], run = RUN): Promise<number> {
    return this.#storedAfter({ type: 'facts', run, seq, facts });
  }

  sample(summaries: RankSummary[]): void {
    this.send({
      type: 'samples',
      run: RUN,
      samples: { stacks: [], machine: null, world: 1, clockMs: 0, answered: 0, summaries, details: [] },
    });
  }

  /** Resolves to the hub's reason, once it has also closed the connection. */
  async refusal(): Promise<string | undefined> {
    await this.closed;
    return this.received.find((message) => message.type === 'refused')?.reason;
  }

  #storedAfter(message: AgentMessage): Promise<number> {
    const from = this.received.length;
    this.send(message);
    return vi.waitFor(() => {
      const answer = this.received.slice(from).find((each) => each.type === 'stored');
      if (!answer) throw new Error(`nothing was stored; the hub said ${JSON.stringify(this.received)}`);
      return answer.seq;
    }, PATIENCE);
  }
}

export interface Subscription {
  socket: WebSocket;
  views: unknown[];
  errorCodes: string[];
}

interface Reply {
  result?: { type: string; data?: unknown };
  error?: { data: { code: string } };
}

/** Subscribes as the dashboard does, with the token in the first message. */
export async function subscribe(
  url: string,
  token: string,
  path: string,
  input: object,
): Promise<Subscription> {
  const socket = await openSocket(`${url}/trpc?connectionParams=1`, {});
  const subscription: Subscription = { socket, views: [], errorCodes: [] };
  socket.on('message', (frame: Buffer) => {
    if (frame.toString() === 'PING') return socket.send('PONG');
    const { result, error }: Reply = JSON.parse(frame.toString());
    if (result?.type === 'data') subscription.views.push(result.data);
    if (error) subscription.errorCodes.push(error.data.code);
  });
  socket.send(JSON.stringify({ method: 'connectionParams', data: { token } }));
  socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path, input } }));
  return subscription;
}
