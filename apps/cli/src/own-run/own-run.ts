import { randomBytes } from 'node:crypto';
import { folderTagOf, keyForHost, type ReportedRun, type Uplink } from '@rankwatch/agent';
import { AgentSession, type Coordinator } from '@rankwatch/coordinator';
import {
  connectInProcess,
  limits,
  RankwatchError,
  unpackRanks,
  type AgentMessage,
  type HubEndpoint,
  type JoinKey,
  type RunState,
} from '@rankwatch/core';
import { ownHost } from '../nodes/allocation.ts';
import type { AgentListener } from './agent-listener.ts';

const TICK_MS = 250;

/** Where the run's log goes besides its files. Its absence costs the run nothing else. */
export interface LogSink {
  readonly isConnected: boolean;
  /** Sends what is new at once. */
  flush(): void;
  /** Resolves to whether it has the whole run. */
  close(): Promise<boolean>;
}

/** The run's own secret. Its tag names the folder of segments, so it is made before the command starts. */
export function createRunSecret(): { secret: string; tag: string } {
  const secret = randomBytes(32).toString('hex');
  return { secret, tag: folderTagOf(secret) };
}

export interface OwnRunOptions {
  coordinator: Coordinator;
  secret: string;
  /** Somebody has asked a hub to end the run. */
  onStop: (person: string) => void;
}

/** A self-contained run: this process hosts its coordinator, so that no finding depends on a hub. */
export class OwnRun {
  readonly run: RunState;
  readonly coordinator: Coordinator;
  /** By host. */
  readonly agents = new Map<string, AgentSession>();
  /** Called for each that connects from now on. */
  onAgent: ((session: AgentSession) => void) | undefined;
  /** Standing agents may join it. */
  hasPeers = false;
  readonly #options: OwnRunOptions;
  #listener: Promise<AgentListener> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: OwnRunOptions) {
    this.#options = options;
    this.coordinator = options.coordinator;
    this.run = options.coordinator.run;
  }

  /** For this host's agent, in this process. */
  connect(uplink: Uplink): void {
    connectInProcess(uplink.endpoint, this.#endpointFor(ownHost()));
  }

  /** `onTick` follows each tick of the coordinator, so that a process with little to do wakes only once for both. */
  start(onTick?: () => void): void {
    this.#timer = setInterval(() => {
      this.coordinator.tick(TICK_MS);
      onTick?.();
    }, TICK_MS);
  }

  /** Lets in the agents of other hosts, and resolves to the run's own key. Until this is called, nothing listens beyond loopback. */
  async listen(): Promise<JoinKey> {
    this.#listener ??= import('./agent-listener.ts').then(({ listenForAgents }) =>
      listenForAgents(this.#options.secret, (host) => this.#endpointFor(host)),
    );
    return (await this.#listener).key;
  }

  /** The run's log, for one hub or folder. Whatever that asks is done here, and answered through `send`. With `withholdsSource`, source lines go there only once it asks. */
  logFor(send: (message: AgentMessage) => void, withholdsSource = false): ReportedRun {
    const { run, coordinator } = this;
    let isSourceWanted = false;
    const log: ReportedRun = {
      run,
      sends: 'log',
      get withholdsSource() {
        return withholdsSource && !isSourceWanted;
      },
      obey: (message) => {
        if (message.type === 'focus') coordinator.reporters.focus(log, message.focus);
        if (message.type === 'source') isSourceWanted = true;
        if (message.type === 'note' && run.notes.length < limits.notesPerRun)
          coordinator.apply({ type: 'note', note: message.note });
        if (message.type === 'peers') this.hasPeers = true;
        const step = message.type === 'stacks' && run.steps.get(message.step);
        if (step) coordinator.stacks.request(step, unpackRanks(message.ranks));
        if (message.type === 'join')
          void this.#keyFor(message).then(
            (key) => key && send({ type: 'key', run: run.meta.id, host: message.host, key }),
          );
        if (message.type !== 'stop') return;
        this.#options.onStop(message.person);
        send({ type: 'answer', run: run.meta.id, order: message.order, refusal: null, isUnknown: false });
      },
    };
    return log;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    (await this.#listener?.catch(() => undefined))?.close();
  }

  async #keyFor({ host, tag }: { host: string; tag: string }): Promise<JoinKey | undefined> {
    if (host === ownHost() || tag !== folderTagOf(this.#options.secret)) return undefined;
    this.hasPeers = true;
    return await this.listen().then(
      (key) => keyForHost(key, host),
      () => undefined,
    );
  }

  /** `host` is whose key the connection has. */
  #endpointFor(host: string): HubEndpoint {
    return (connection) =>
      new AgentSession(connection, {
        greet: (session) => {
          if (session.host !== host)
            throw new RankwatchError('forbidden', `the key of ${host} is not for ${session.host}`);
          this.agents.set(host, session);
          this.onAgent?.(session);
        },
        open: (_, { meta, isLog }) => {
          if (meta.id === this.run.meta.id && !isLog) return this.coordinator;
          throw new RankwatchError('forbidden', `this key is only for reporting on run ${this.run.meta.id}`);
        },
        onTaken: (_, { reporters }, { awaitedSeq }) =>
          void (awaitedSeq !== undefined && reporters.prepareConfirmation()()),
        onClosed: (session) => void (this.agents.get(host) === session && this.agents.delete(host)),
      });
  }
}
