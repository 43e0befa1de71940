import {
  applyEvent,
  isHubEvent,
  LAUNCH_PLAN,
  type RunReport,
  type Order,
  type RunEvent,
  type RunState,
} from '@rankwatch/core';
import type { LiveRun } from './live-run.ts';
import { Reporters, type Reporter } from './reporters.ts';
import { SILENT_AFTER_MS } from './silence.ts';
import { StackRequests } from './stack-requests.ts';

/** A hub's copy of a run whose coordinator is elsewhere. It concludes nothing, and only notices when the log stops coming. */
export class Mirror implements LiveRun {
  readonly run: RunState;
  readonly reporters: Reporters;
  readonly stacks: StackRequests;
  readonly #onEvent: (event: RunEvent) => void;
  #silentMs = 0;

  constructor(run: RunState, onEvent: (event: RunEvent) => void) {
    this.run = run;
    this.reporters = new Reporters(run);
    this.stacks = new StackRequests(this.reporters);
    this.#onEvent = onEvent;
  }

  attach(reporter: Reporter): void {
    this.#silentMs = 0;
    this.reporters.add(reporter);
    this.reporters.sendFocus(reporter);
    for (const note of this.run.notes) reporter.send({ type: 'note', run: this.run.meta.id, note });
  }

  take(_: Reporter, message: RunReport): void {
    if (message.type !== 'events') return;
    this.#silentMs = 0;
    for (const event of message.events) {
      const isHubsOwn =
        isHubEvent(event) || (event.type === 'attachment' && event.attachment.id === LAUNCH_PLAN);
      // A run that this hub launched has its start by this hub's clock, so its end must be too.
      const isRetimed = event.type === 'ended' && this.run.attachments.has(LAUNCH_PLAN);
      if (!isHubsOwn)
        this.apply(isRetimed ? { ...event, end: { ...event.end, endedAt: Date.now() } } : event);
    }
    if (!message.end) return;
    if (message.end.seq !== this.run.checkpoint) this.apply({ type: 'checkpoint', seq: message.end.seq });
    if (this.run.isLost) this.apply({ type: 'contact', isLost: false });
  }

  apply(event: RunEvent): void {
    applyEvent(this.run, event);
    this.#onEvent(event);
  }

  stop({ id, person }: Pick<Order, 'id' | 'person'>): void {
    this.reporters.broadcast({ type: 'stop', run: this.run.meta.id, order: id, person });
  }

  tick(elapsedMs: number): void {
    const { end, isLost, orders } = this.run;
    const isLaunching = [...orders.values()].some(
      ({ kind, state }) => kind === 'launch' && state === 'asked',
    );
    this.#silentMs = isLaunching ? 0 : this.#silentMs + elapsedMs;
    if (this.#silentMs >= SILENT_AFTER_MS && !isLost && !end) this.apply({ type: 'contact', isLost: true });
  }
}
