import {
  batchOf,
  PROTOCOL,
  readLog,
  readSources,
  refusalOf,
  type Activity,
  type AgentEndpoint,
  type AgentMessage,
  type Connection,
  type ErrorCode,
  type FromAgent,
  type FromHub,
  type HubMessage,
  type RunState,
  type FoldedReading,
} from '@rankwatch/core';

/** Past this backlog nothing more is sent, and samples replace each other until the hub catches up. */
const MAX_BACKLOG_BYTES = 1024 * 1024;

export type RunMessage = FromHub<
  | 'observe'
  | 'activity'
  | 'focus'
  | 'pull'
  | 'stacks'
  | 'source'
  | 'note'
  | 'freeze'
  | 'release'
  | 'stop'
  | 'peers'
  | 'join'
  | 'assigned'
  | 'extension'
>;
export type HostMessage = FromHub<'check' | 'launch' | 'synced' | 'key' | 'roll-out' | 'resume'>;

/** What an uplink needs of a run. */
export interface ReportedRun {
  readonly run: RunState;
  /** `report` is of this host's ranks. A `log` is the coordinator's own, and resumes where the hub's copy ends. A `copy` of one has its own numbers. */
  readonly sends: 'report' | 'log' | 'copy';
  /** Its source has gone quiet, so an empty batch must not pass for a sign of life. */
  readonly isStale?: boolean;
  /** Its source lines stay here. */
  readonly withholdsSource?: boolean;
  /** What it has to say besides as it is opened. */
  readonly opening?: Partial<FromAgent<'open'>>;
  /** By step. They are taken out as they are sent. */
  readonly answers?: Map<string, Activity>;
  readonly readings?: Map<string, FoldedReading>;
  /** For `observe`, it looks at every rank afresh before it returns. */
  obey(message: RunMessage): void;
  /** On each new connection, once the other end has the run. */
  onOpened?(): void;
}

export interface UplinkOptions {
  host: string;
  version: string;
  /** With a run, only that is refused, and the connection stays. */
  onRefused: (reason: string, run: string | undefined, code?: ErrorCode) => void;
  /** On each new connection, before its runs are opened. */
  onConnected?: () => void;
  onMessage?: (message: HostMessage) => void;
}

/** How far one connection has got with one run. */
interface Progress {
  /** Unknown until the other end has opened the run. */
  sentSeq: number | undefined;
  /** The same for its source lines. */
  sourceSeq: number;
  storedSeq: number;
  answered: number;
}

/** Keeps one hub or coordinator up to date on some runs, over one connection after another. */
export class Uplink {
  readonly runs = new Map<string, ReportedRun>();
  readonly #options: UplinkOptions;
  readonly #progress = new Map<string, Progress>();
  readonly #awaited = new WeakMap<ReportedRun, number>();
  #connection: Connection<AgentMessage> | undefined;

  constructor(options: UplinkOptions) {
    this.#options = options;
  }

  get isConnected(): boolean {
    return this.#connection !== undefined;
  }

  /** The agent's end of a new connection. */
  readonly endpoint: AgentEndpoint = (connection) => {
    const { host, version, onRefused, onConnected } = this.#options;
    this.#connection = connection;
    this.#progress.clear();
    this.send({ type: 'hello', protocol: PROTOCOL.newest, oldestProtocol: PROTOCOL.oldest, host, version });
    onConnected?.();
    this.flush();
    const reject = (error: unknown, run: string | undefined): void => {
      onRefused(refusalOf(error).reason, run);
      if (run === undefined) connection.close();
    };
    return {
      reject,
      receive: (message) => {
        try {
          this.#handle(message);
        } catch (error) {
          reject(error, 'meta' in message ? message.meta.id : 'run' in message ? message.run : undefined);
        }
      },
      closed: () => {
        if (this.#connection !== connection) return;
        this.#connection = undefined;
        for (const [run, reported] of this.runs) reported.obey({ type: 'focus', run, focus: [] });
      },
    };
  };

  add(reported: ReportedRun): void {
    this.runs.set(reported.run.meta.id, reported);
    this.flush();
  }

  remove({ run }: ReportedRun): void {
    this.runs.delete(run.meta.id);
    if (this.#progress.delete(run.meta.id)) this.send({ type: 'close', run: run.meta.id });
  }

  /** Asks to be told when the run is stored up to `seq`, and returns whether it is. A run that was refused never will be. */
  confirm(reported: ReportedRun, seq = reported.run.seq): 'stored' | 'refused' | undefined {
    if (this.#awaited.get(reported) !== seq && this.#awaited.set(reported, seq)) this.flush();
    const { storedSeq = -1 } = this.#progress.get(reported.run.meta.id) ?? {};
    return storedSeq === Infinity ? 'refused' : storedSeq >= seq ? 'stored' : undefined;
  }

  /** Also the heartbeat. */
  flush(isDue: (reported: ReportedRun) => boolean = () => true): void {
    for (const [id, reported] of this.#connection ? this.runs : []) {
      if (!isDue(reported)) continue;
      const { run, sends, isStale, withholdsSource } = reported;
      const progress = this.#progress.get(id);
      if (!progress) {
        this.#progress.set(id, { sentSeq: undefined, sourceSeq: 0, storedSeq: -1, answered: 0 });
        this.send({
          type: 'open',
          meta: run.meta,
          isLog: sends !== 'report',
          uid: process.getuid?.() ?? 0,
          ...reported.opening,
        });
      } else if (
        progress.sentSeq !== undefined &&
        (this.#connection?.backlogBytes() ?? 0) <= MAX_BACKLOG_BYTES
      ) {
        const wantsStored = progress.storedSeq < (this.#awaited.get(reported) ?? -1);
        if (isStale && !wantsStored && progress.sentSeq === run.seq) continue;
        const end = { seq: run.seq, answered: progress.answered, wantsStored };
        const sources = withholdsSource ? [] : readSources(run, progress.sourceSeq);
        for (const message of batchOf(id, [...readLog(run, progress.sentSeq), ...sources], end))
          this.send(message);
        if (!withholdsSource) progress.sourceSeq = run.seq;
        progress.sentSeq = run.seq;
        for (const [step, activity] of reported.answers ?? [])
          this.send({ type: 'activity', run: id, step, activity });
        for (const [step, reading] of reported.readings ?? [])
          this.send({ type: 'time', run: id, step, reading });
        reported.answers?.clear();
        reported.readings?.clear();
      }
    }
  }

  /** Lost if there is no connection. */
  send(message: AgentMessage): void {
    this.#connection?.send(message);
  }

  #handle(message: HubMessage): void {
    if (message.type === 'welcome') return;
    if (
      'meta' in message ||
      message.type === 'synced' ||
      message.type === 'roll-out' ||
      message.type === 'resume'
    )
      return this.#options.onMessage?.(message);
    const [reported, progress] = [this.runs.get(message.run ?? ''), this.#progress.get(message.run ?? '')];
    if (message.type === 'refused') {
      Object.assign(progress ?? {}, { sentSeq: undefined, storedSeq: Infinity });
      return this.#options.onRefused(message.reason, message.run, message.code);
    }
    if (!reported || !progress || progress.storedSeq === Infinity) return;
    if (message.type !== 'stored') {
      reported.obey(message);
      if (message.type !== 'observe') return;
      progress.answered = message.round;
    } else if (progress.sentSeq === undefined) {
      progress.sentSeq = reported.sends === 'log' && message.seq <= reported.run.seq ? message.seq : 0;
      reported.onOpened?.();
    } else {
      return void (progress.storedSeq = message.seq);
    }
    this.flush();
  }
}
