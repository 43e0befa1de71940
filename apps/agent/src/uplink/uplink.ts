import {
  decodeHubMessage,
  encodeMessage,
  messageOf,
  PROTOCOL_VERSION,
  type AgentMessage,
  type Connection,
  type HubMessage,
  type Order,
  type Receiver,
} from '@rankwatch/core';
import { newsFor, type Progress } from './news.ts';
import type { RunFeed } from './run-feed.ts';

/** Past this backlog nothing more is sent, and samples merge in the feed until the hub catches up. */
const MAX_BACKLOG_BYTES = 1024 * 1024;

export type RunOrder = Order<
  'observe' | 'focus' | 'stacks' | 'stop' | 'abandon' | 'release' | 'peers' | 'address'
>;
export type HostOrder = Order<'check' | 'launch' | 'resume' | 'briefed' | 'submit' | 'follow' | 'invite'>;

/** What an uplink needs of a run. */
export interface ReportedRun {
  readonly feed: RunFeed;
  readonly diagnosedBy: 'hub' | 'sender';
  /** For `observe`, it looks at every rank afresh before it returns. */
  obey(order: RunOrder): void;
}

/** What an agent does for a hub beyond reporting. */
export interface Duties {
  /** On each new connection: before its runs are opened, and after. */
  introduce(): void;
  connected(): void;
  handle(order: HostOrder): void;
}

export interface UplinkOptions {
  host: string;
  version: string;
  onRefused: (reason: string) => void;
  duties?: Duties | undefined;
}

/** Keeps one hub up to date on some runs, over one connection after another. */
export class Uplink {
  readonly runs = new Map<string, ReportedRun>();
  readonly #options: UplinkOptions;
  readonly #progress = new Map<string, Progress>();
  #connection: Connection | undefined;

  constructor(options: UplinkOptions) {
    this.#options = options;
  }

  get isConnected(): boolean {
    return this.#connection !== undefined;
  }

  /** The agent's end of a new connection. */
  readonly endpoint = (connection: Connection): Receiver => {
    const { host, version, onRefused, duties } = this.#options;
    this.#connection = connection;
    this.#progress.clear();
    this.send({ type: 'hello', protocol: PROTOCOL_VERSION, host, version });
    duties?.introduce();
    this.flush();
    duties?.connected();
    return {
      receive: (frame) => {
        try {
          this.#handle(decodeHubMessage(frame));
        } catch (error) {
          onRefused(messageOf(error));
          connection.close();
        }
      },
      closed: () => {
        if (this.#connection === connection) this.#connection = undefined;
      },
    };
  };

  add(run: ReportedRun): void {
    this.runs.set(run.feed.meta.id, run);
    this.flush();
  }

  remove({ feed }: ReportedRun): void {
    this.runs.delete(feed.meta.id);
    this.flush();
  }

  /** The hub has confirmed every fact of the run so far. */
  hasDelivered({ meta, lastSeq }: RunFeed): boolean {
    return this.#progress.get(meta.id)?.storedSeq === lastSeq;
  }

  focusOf(runId: string): number[] {
    return (this.isConnected && this.#progress.get(runId)?.focus) || [];
  }

  flush(): void {
    if (!this.#connection) return;
    for (const id of this.#progress.keys()) {
      if (!this.runs.has(id) && this.#progress.delete(id)) this.send({ type: 'close', run: id });
    }
    for (const [id, { feed, diagnosedBy }] of this.runs) {
      const progress = this.#progress.get(id);
      if (!progress) {
        this.#progress.set(id, {
          sentSeq: undefined,
          storedSeq: -1,
          stamp: 0,
          answered: 0,
          focus: [],
          hasInvited: false,
        });
        this.send({ type: 'open', meta: feed.meta, diagnosedBy, uid: process.getuid?.() ?? 0 });
      } else if (this.#connection.backlogBytes() <= MAX_BACKLOG_BYTES) {
        for (const message of newsFor(progress, feed, this.#options.host)) this.send(message);
      }
    }
  }

  /** Lost if there is no connection. */
  send(message: AgentMessage): void {
    this.#connection?.send(encodeMessage(message));
  }

  #handle(message: HubMessage): void {
    if (message.type === 'refused') return this.#options.onRefused(message.reason);
    if (message.type === 'check' || message.type === 'briefed' || 'meta' in message)
      return this.#options.duties?.handle(message);
    const run = this.runs.get(message.run);
    const progress = this.#progress.get(message.run);
    if (!run || !progress) return;
    switch (message.type) {
      case 'stored':
        progress.storedSeq = message.seq;
        if (progress.sentSeq !== undefined) return;
        run.feed.continueAfter(message.seq);
        progress.sentSeq = message.seq;
        return this.flush();
      case 'observe':
        run.obey(message);
        progress.answered = message.round;
        return this.flush();
      case 'focus':
        progress.focus = message.ranks;
        return run.obey(message);
      default:
        return run.obey(message);
    }
  }
}
