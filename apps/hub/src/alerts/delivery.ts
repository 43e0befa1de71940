/**
 * Stores each message, and then sends it until it is taken, also across restarts. A destination gets one message at a
 * time, and waits for no other destination.
 */
import { messageOf } from '@rankwatch/core';
import type { Logger } from 'pino';
import { createQueue } from '../queue.ts';
import type { Destination, Message, Outbox } from '../store/outbox.ts';

const HOUR_MS = 3_600_000;
const TIMEOUT_MS = 10_000;
/** With pauses that double from a second up to an hour, about a day. */
const MOST_ATTEMPTS = 36;

export interface Failure {
  /** For logs and for people, so it holds no secret. */
  problem: string;
  /** Another attempt would be refused too. */
  isPermanent: boolean;
  /** The number that the server answered with. */
  status?: number | undefined;
}

/** One kind of destination. */
export interface Channel {
  /** While it is not, its messages stay as they are. */
  readonly isOn: boolean;
  readonly limits: {
    /** Connections, for all its destinations. */
    atOnce: number;
    /** For each destination. More are dropped. */
    perHour: number;
    /** An older message is no news, and is dropped. */
    ageMs: number;
    timeoutMs?: number;
  };
  /** Resolves to nothing if the message was taken, or is no longer wanted. */
  send(message: Message, signal: AbortSignal): Promise<Failure | undefined>;
}

const nameOf = ({ channel, recipient }: Destination): string => `${channel} ${recipient}`;

export class Delivery {
  readonly #outbox: Outbox;
  readonly #channels: Record<Message['channel'], Channel>;
  readonly #log: Logger;
  readonly #attempts = new Set<AbortController>();
  /** The count of a destination's messages must not change between reading it and adding to it. */
  readonly #adding = createQueue();
  /** By destination. A message stays here until its outcome is stored, so that a full disk cannot have it sent again. */
  readonly #underWay = new Map<string, { message: Message; storeAgain?: () => Promise<void> }>();
  readonly #problems = new Map<string, string>();
  readonly #droppedAt = new Map<string, number>();
  #isClosed = false;

  constructor(outbox: Outbox, channels: Record<Message['channel'], Channel>, log: Logger) {
    this.#outbox = outbox;
    this.#channels = channels;
    this.#log = log;
  }

  /** Why the last message for there did not arrive. */
  problemOf(destination: Destination): string | undefined {
    const dropped = this.#isDropping(destination) ? this.#describeLimit(destination) : undefined;
    return this.#problems.get(nameOf(destination)) ?? dropped;
  }

  forgetProblem(destination: Destination): void {
    this.#problems.delete(nameOf(destination));
  }

  /** Once for each key. */
  add(key: string, destination: Destination, body: string): Promise<void> {
    const { perHour } = this.#channels[destination.channel].limits;
    return this.#adding(async () => {
      if (await this.#outbox.has(key)) return;
      if ((await this.#outbox.countSince(destination, Date.now() - HOUR_MS)) < perHour)
        return this.#outbox.add(key, destination, body);
      if (!this.#isDropping(destination)) this.#log.warn(destination, this.#describeLimit(destination));
      this.#droppedAt.set(nameOf(destination), Date.now());
    });
  }

  /** Starts what is due, and does not wait for it. Await one call before the next. */
  async sendDue(): Promise<void> {
    for (const { storeAgain } of this.#underWay.values()) await storeAgain?.();
    // One that ends while the store is being read would still be listed as due.
    const busy = new Set(this.#underWay.keys());
    for (const message of await this.#outbox.due()) {
      const { isOn, limits } = this.#channels[message.channel];
      const others = [...this.#underWay.values()].filter((each) => each.message.channel === message.channel);
      if (isOn && !busy.has(nameOf(message)) && others.length < limits.atOnce) void this.#send(message);
    }
  }

  /** One attempt, outside the outbox. It ends at the time limit, or when the hub closes. */
  async attempt(
    send: (signal: AbortSignal) => Promise<Failure | undefined>,
    timeoutMs = TIMEOUT_MS,
  ): Promise<Failure | undefined> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), timeoutMs);
    this.#attempts.add(limit);
    if (this.#isClosed) limit.abort();
    try {
      return await send(limit.signal);
    } catch (error) {
      return { problem: messageOf(error), isPermanent: false };
    } finally {
      clearTimeout(timer);
      this.#attempts.delete(limit);
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const attempt of this.#attempts) attempt.abort();
  }

  #isDropping(destination: Destination): boolean {
    return Date.now() - (this.#droppedAt.get(nameOf(destination)) ?? 0) < HOUR_MS;
  }

  #describeLimit({ channel }: Destination): string {
    return `messages were dropped, past the limit of ${this.#channels[channel].limits.perHour} an hour`;
  }

  async #send(message: Message): Promise<void> {
    const [name, channel] = [nameOf(message), this.#channels[message.channel]];
    this.#underWay.set(name, { message });
    const failure =
      Date.now() - message.createdAt > channel.limits.ageMs
        ? { problem: 'a message has waited too long', isPermanent: true }
        : await this.attempt((signal) => channel.send(message, signal), channel.limits.timeoutMs);
    if (this.#isClosed) return;
    const isDone = !failure || failure.isPermanent || message.attempts + 1 >= MOST_ATTEMPTS;
    const dueAt = isDone ? null : Date.now() + Math.min(HOUR_MS, 1000 * 2 ** message.attempts);
    this.#note(message, failure, isDone);
    const store = async (): Promise<void> => {
      await this.#outbox.putOff(message, dueAt);
      this.#underWay.delete(name);
    };
    await store().catch(() => this.#underWay.set(name, { message, storeAgain: store }));
  }

  #note(message: Message, failure: Failure | undefined, isDone: boolean): void {
    if (!failure) return this.forgetProblem(message);
    const [{ channel, recipient, attempts }, { problem, status }] = [message, failure];
    this.#problems.set(nameOf(message), problem);
    const next = isDone ? 'giving up on one alert' : 'it is tried again for a day';
    if (isDone || attempts === 0) this.#log.warn({ channel, recipient, status }, `${problem}; ${next}`);
  }
}
