import http from 'node:http';
import https from 'node:https';
import { printable } from '@rankwatch/core';
import type { Logger } from 'pino';
import type { Outbox } from '../store/outbox.ts';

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
  readonly #log: Logger;
  readonly #closing = new AbortController();
  #target: { url: string; dashboard: string } | undefined;

  constructor(outbox: Outbox, log: Logger) {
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
  async tell(key: string, { event, lines, path, details }: Alert): Promise<void> {
    if (!this.#target) return;
    const url = this.#target.dashboard + path;
    // Slack reads `text`, in which these three would make links and mentions.
    const text = [...lines, url]
      .map(printable)
      .join('\n')
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;');
    await this.#outbox.add(key, JSON.stringify({ schemaVersion: 1, event, text, url, ...details }));
  }

  /** Await one call before the next. */
  async postNext(): Promise<void> {
    const post = this.#target && (await this.#outbox.nextDue());
    if (!post || !this.#target) return;
    const status = await postJson(this.#target.url, post.body, this.#closing.signal);
    if (this.#closing.signal.aborted) return;
    const isTaken = status !== undefined && status >= 200 && status < 300;
    const givesUp = post.attempts + 1 >= MOST_ATTEMPTS;
    const pauseMs = Math.min(LONGEST_PAUSE_MS, 1000 * 2 ** post.attempts);
    await this.#outbox.putOff(post, isTaken || givesUp ? null : Date.now() + pauseMs);
    if (isTaken || (post.attempts > 0 && !givesUp)) return;
    const next = givesUp ? 'giving up on one alert' : 'it is tried again for a day';
    this.#log.warn({ status }, `the webhook ${status ? `answered ${status}` : 'did not answer'}; ${next}`);
  }

  close(): void {
    this.#closing.abort();
  }
}

/** Resolves to the status, if there is an answer. `fetch` reserves gigabytes for WebAssembly, and so fails under `ulimit -v`. */
function postJson(url: string, body: string, signal: AbortSignal): Promise<number | undefined> {
  return new Promise((resolve) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, agent: false, signal };
    const request = (url.startsWith('https:') ? https : http).request(url, options, (response) => {
      resolve(response.statusCode);
      response.destroy();
    });
    const timer = setTimeout(() => request.destroy(), TIMEOUT_MS);
    request.on('error', () => {}).on('close', () => resolve(void clearTimeout(timer)));
    request.end(body);
  });
}
