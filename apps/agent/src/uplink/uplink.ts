import {
  decodeHubMessage,
  encodeMessage,
  isBenchOrder,
  messageOf,
  PROTOCOL_VERSION,
  type AgentMessage,
  type BenchOrder,
  type Connection,
  type Fact,
  type HubMessage,
  type Receiver,
} from '@rankwatch/core';
import type { RunFeed } from './run-feed.ts';

/** Past this backlog nothing more is sent, and samples merge in the feed until the hub catches up. */
const MAX_BACKLOG_BYTES = 1024 * 1024;
/** Both keep a frame far below the hub's limit, even when every table is full. */
const DETAILS_PER_FRAME = 2;
const FACTS_PER_FRAME = 16;

/** What an uplink needs of a run. */
export interface ReportedRun {
  readonly feed: RunFeed;
  /** Looks at every rank afresh, into the feed. */
  observe(): void;
  requestStop(person: string): void;
}

export interface UplinkOptions {
  host: string;
  version: string;
  diagnosedBy: 'hub' | 'sender';
  runs: ReadonlyMap<string, ReportedRun>;
  onRefused: (reason: string) => void;
  /** Set where this hub may launch benchmarks here. */
  benchmarks?: { connected(): void; handle(order: BenchOrder): void } | undefined;
}

/** How far one connection has got with one run. */
interface Progress {
  /** Unknown until the hub says where to resume. */
  sentSeq: number | undefined;
  storedSeq: number;
  stamp: number;
  answered: number;
  focus: number[];
}

/** Keeps one hub up to date on an agent's runs, over one connection after another. */
export class Uplink {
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
    const { host, version, onRefused, benchmarks } = this.#options;
    this.#connection = connection;
    this.#progress.clear();
    this.send({ type: 'hello', protocol: PROTOCOL_VERSION, host, version });
    if (benchmarks) this.send({ type: 'offer' });
    this.flush();
    benchmarks?.connected();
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

  /** The hub has confirmed every fact of the run so far. */
  hasDelivered({ meta, lastSeq }: RunFeed): boolean {
    return this.#progress.get(meta.id)?.storedSeq === lastSeq;
  }

  focusOf(runId: string): number[] {
    return (this.isConnected && this.#progress.get(runId)?.focus) || [];
  }

  flush(): void {
    if (!this.#connection) return;
    const { runs } = this.#options;
    for (const id of this.#progress.keys()) {
      if (!runs.has(id) && this.#progress.delete(id)) this.send({ type: 'close', run: id });
    }
    for (const [id, { feed }] of runs) {
      const progress = this.#progress.get(id);
      if (progress) {
        if (this.#connection.backlogBytes() <= MAX_BACKLOG_BYTES) this.#sendNews(feed, progress);
      } else {
        this.#progress.set(id, { sentSeq: undefined, storedSeq: -1, stamp: 0, answered: 0, focus: [] });
        this.send({ type: 'open', meta: feed.meta, diagnosedBy: this.#options.diagnosedBy });
      }
    }
  }

  #handle(message: HubMessage): void {
    if (message.type === 'refused') return this.#options.onRefused(message.reason);
    if (isBenchOrder(message)) return this.#options.benchmarks?.handle(message);
    const run = this.#options.runs.get(message.run);
    const progress = this.#progress.get(message.run);
    if (!run || !progress) return;
    switch (message.type) {
      case 'stored':
        progress.storedSeq = message.seq;
        if (progress.sentSeq !== undefined) return;
        progress.sentSeq = message.seq;
        return this.flush();
      case 'observe':
        run.observe();
        progress.answered = message.round;
        return this.flush();
      case 'focus':
        progress.focus = message.ranks;
        return;
      case 'stop':
        return run.requestStop(message.person);
    }
  }

  /** Samples need the facts that name their world before them, and must not arrive after the run's end. */
  #sendNews(feed: RunFeed, progress: Progress): void {
    if (progress.sentSeq === undefined) return;
    const { seq, facts } = feed.factsAfter(progress.sentSeq);
    const endAt = facts.findIndex(
      ({ type }) => type === 'ending' || type === 'ended' || type === 'share-ended',
    );
    const before = endAt === -1 ? facts : facts.slice(0, endAt);
    this.#sendFacts(feed, seq, before);
    this.#sendSamples(feed, progress);
    this.#sendFacts(feed, seq + before.length, facts.slice(before.length));
    progress.sentSeq = feed.lastSeq;
  }

  #sendFacts(feed: RunFeed, seq: number, facts: Fact[]): void {
    for (let sent = 0; sent < facts.length; sent += FACTS_PER_FRAME) {
      this.send({
        type: 'facts',
        run: feed.meta.id,
        seq: seq + sent,
        facts: facts.slice(sent, sent + FACTS_PER_FRAME),
      });
    }
  }

  /** Also the heartbeat. A round counts as answered only with the last frame of its answer. */
  #sendSamples(feed: RunFeed, progress: Progress): void {
    const { world, clockMs, meta } = feed;
    const changes = feed.changesAfter(progress.stamp);
    progress.stamp = feed.stamp;
    do {
      const summaries = changes.summaries.splice(0);
      const details = changes.details.splice(0, DETAILS_PER_FRAME);
      const answered = changes.details.length === 0 ? progress.answered : 0;
      this.send({
        type: 'samples',
        run: meta.id,
        samples: { world, clockMs, answered, summaries, details },
      });
    } while (changes.details.length > 0);
  }

  /** Lost if there is no connection. */
  send(message: AgentMessage): void {
    this.#connection?.send(encodeMessage(message));
  }
}
