import { messageOf, printable } from '@rankwatch/core';
import type { Outbox, Post } from '../store/outbox.ts';

const TIMEOUT_MS = 10_000;
const LONGEST_PAUSE_MS = 3_600_000;
/** With pauses that double from a second, about a day. */
const MOST_ATTEMPTS = 36;

export interface Alert {
  event: 'stall' | 'regression' | 'sweep-failure';
  lines: string[];
  /** Of its page, under the dashboard's address. */
  path: string;
  details: Record<string, unknown>;
}

/** Posts each alert as JSON until the receiver takes it, also across restarts. The address is a secret, and is never logged. */
export class Webhook {
  readonly #outbox: Outbox;
  readonly #log: (line: string) => void;
  #target: { url: string; dashboard: string } | undefined;
  #isPosting = false;
  #isClosed = false;

  constructor(outbox: Outbox, log: (line: string) => void) {
    this.#outbox = outbox;
    this.#log = log;
  }

  get isOn(): boolean {
    return this.#target !== undefined;
  }

  start(url: string, dashboard: string): void {
    this.#target = { url, dashboard };
  }

  /** Once for each key. */
  tell(key: string, { event, lines, path, details }: Alert): void {
    if (!this.#target) return;
    const url = this.#target.dashboard + path;
    // Slack reads `text`, in which these three would make links and mentions.
    const text = [...lines, url]
      .map(printable)
      .join('\n')
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;');
    this.#outbox.add(key, JSON.stringify({ schemaVersion: 1, event, text, url, ...details }));
  }

  tick(): void {
    const post = this.#isPosting || !this.#target ? undefined : this.#outbox.nextDue();
    if (!post) return;
    this.#isPosting = true;
    this.#post(post)
      .catch((error: unknown) => this.#log(`hub error: ${messageOf(error)}`))
      .finally(() => (this.#isPosting = false));
  }

  close(): void {
    this.#isClosed = true;
  }

  async #post({ key, body, attempts }: Post): Promise<void> {
    const request = {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json' },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    } as const;
    const response = await fetch(this.#target?.url ?? '', request).catch(() => undefined);
    await response?.body?.cancel();
    if (this.#isClosed) return;
    const givesUp = attempts + 1 >= MOST_ATTEMPTS;
    this.#outbox.putOff(
      key,
      response?.ok || givesUp ? null : Date.now() + Math.min(LONGEST_PAUSE_MS, 1000 * 2 ** attempts),
    );
    if (!response?.ok && (attempts === 0 || givesUp))
      this.#log(
        `the webhook ${response ? `answered ${response.status}` : 'did not answer'}; ${givesUp ? 'giving up on one alert' : 'it is tried again for a day'}`,
      );
  }
}
