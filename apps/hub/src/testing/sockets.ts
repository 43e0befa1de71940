/** The far ends of a hub's websockets, driven frame by frame so that a test can also get them wrong. */
import { once } from 'node:events';
import {
  AGENT_PATH,
  encodeMessage,
  PROTOCOL,
  type AgentMessage,
  type FromHub,
  type HubMessage,
  type Refusal,
  type RunEvent,
  type RunMeta,
} from '@rankwatch/core';
import { onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { metaOf, RUN } from './samples.ts';

/** Generous, since the machine may be busy. No test waits this long unless it fails. */
export const PATIENCE = { timeout: 15_000, interval: 5 };

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });

/** Rejects with the HTTP status if the hub refuses the upgrade. */
export const openSocket = (url: string, headers: Record<string, string>): Promise<WebSocket> =>
  opened(new WebSocket(url.replace(/^http/, 'ws'), { headers }));

async function opened(socket: WebSocket): Promise<WebSocket> {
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

  #seq = 0;

  static async connect(url: string, token: string): Promise<AgentSocket> {
    // It listens from the start, since a refusal can come in one packet with the handshake.
    const agent = new AgentSocket(
      new WebSocket(url.replace(/^http/, 'ws') + AGENT_PATH, { headers: bearer(token) }),
    );
    await opened(agent.socket);
    return agent;
  }

  constructor(socket: WebSocket) {
    this.socket = socket.on('message', (frame: Buffer) => this.received.push(JSON.parse(frame.toString())));
    this.closed = new Promise((resolve) => socket.on('close', resolve));
  }

  send(message: AgentMessage): void {
    this.socket.send(encodeMessage(message));
  }

  hello(host = 'n01'): this {
    this.send({ type: 'hello', protocol: PROTOCOL.newest, host, version: '1.0.0' });
    return this;
  }

  /** Resolves to how far the hub holds the log, and rejects with its reason if it refuses. */
  open(meta: RunMeta = metaOf(RUN), isLog = true): Promise<number> {
    return this.storedAfter({ type: 'open', meta, isLog, uid: 1000 });
  }

  /** Sends a batch, whose end is numbered by all the events so far unless `seq` is given. It settles as `open` does. */
  report(events: RunEvent[], run = RUN, seq = this.#seq + events.length): Promise<number> {
    this.#seq = seq;
    return this.storedAfter({ type: 'events', run, events, end: { seq, answered: 0, wantsStored: true } });
  }

  /** Any JSON can be sent, so that a test can speak another release's protocol. */
  async storedAfter(message: AgentMessage | { json: unknown }): Promise<number> {
    const from = this.received.length;
    this.socket.send('json' in message ? JSON.stringify(message.json) : encodeMessage(message));
    const answer = await vi.waitUntil(
      () => this.received.slice(from).find((each) => each.type === 'stored' || each.type === 'refused'),
      PATIENCE,
    );
    if (answer.type === 'refused') throw Object.assign(new Error(answer.reason), answer);
    return answer.seq;
  }

  /** The first of that type, whenever it came or comes. */
  next<Type extends HubMessage['type']>(type: Type): Promise<FromHub<Type>> {
    const isOfType = (message: HubMessage): message is FromHub<Type> => message.type === type;
    return vi.waitUntil(() => this.received.find(isOfType), PATIENCE);
  }

  /** Answers the first order of that type, and resolves to its run's id. */
  async answer(type: 'check' | 'launch' | 'stop', refusal: Refusal | null = null): Promise<string> {
    const order = await this.next(type);
    const run = order.type === 'stop' ? order.run : order.meta.id;
    this.send({ type: 'answer', run, order: order.order, refusal, isUnknown: false });
    return run;
  }

  /** Resolves to the hub's reason, once it has also closed the connection. */
  async refusal(): Promise<string | undefined> {
    await this.closed;
    return this.received.find((message) => message.type === 'refused')?.reason;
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
