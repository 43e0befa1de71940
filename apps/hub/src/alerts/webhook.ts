/** What every webhook shares: its JSON, and how that is posted. An address is a secret, and no failure repeats it. */
import http from 'node:http';
import https from 'node:https';
import { printable } from '@rankwatch/core';
import type { Failure } from './delivery.ts';

export interface Alert {
  event: 'stall' | 'site-stall' | 'stalls' | 'regression' | 'sweep-failure' | 'test';
  lines: string[];
  /** Of its page, under the dashboard's address. */
  path: string;
  details: Record<string, unknown>;
}

/** The operators' own. */
export interface Webhook {
  /** Once for each key. Nothing happens where the hub has no webhook. */
  tell(key: string, alert: Alert): Promise<void>;
}

export function jsonOf({ event, lines, path, details }: Alert, dashboard: string): string {
  const url = dashboard + path;
  // Slack reads `text`, in which these three would make links and mentions.
  const text = [...lines, url]
    .map(printable)
    .join('\n')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return JSON.stringify({ schemaVersion: 1, event, text, url, ...details });
}

/** It follows no redirect. `fetch` reserves gigabytes for WebAssembly, and so fails under `ulimit -v`. */
export function postJson(url: string, body: string, signal: AbortSignal): Promise<Failure | undefined> {
  return new Promise((resolve) => {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, agent: false, signal };
    const request = (url.startsWith('https:') ? https : http).request(url, options, (response) => {
      resolve(failureOf(response.statusCode ?? 0));
      response.destroy();
    });
    let cause = '';
    request.on(
      'error',
      (error: NodeJS.ErrnoException) => (cause = signal.aborted ? ' in time' : ` (${error.code})`),
    );
    request.on('close', () => resolve({ problem: `the webhook did not answer${cause}`, isPermanent: false }));
    request.end(body);
  });
}

function failureOf(status: number): Failure | undefined {
  if (status >= 200 && status < 300) return undefined;
  const redirect = status >= 300 && status < 400 ? ', a redirect, which is not followed' : '';
  const isPermanent = status < 500 && status !== 408 && status !== 429;
  return { problem: `the webhook answered ${status}${redirect}`, isPermanent, status };
}
