import type { Finding, RunState } from '@rankwatch/core';
import type { HubConfig } from '@rankwatch/core/config';
import type { Logger } from 'pino';
import type { Outbox } from '../store/outbox.ts';
import { StallAlerts } from './stall-alerts.ts';
import { Webhook, type Alert } from './webhook.ts';

export interface AlertsOptions {
  outbox: Outbox;
  config: () => HubConfig;
  log: Logger;
  /** A sweep tells of its own trials. */
  isTrial: (run: string) => boolean;
}

/** All that a hub tells people who are not looking at it. */
export interface Alerts {
  /** The operators' own. */
  readonly webhook: Webhook;
  /** Nothing is sent before this. `dashboard` is where links lead. */
  start(dashboard: string, webhookUrl: string | undefined): void;
  hear(run: RunState, finding: Finding): void;
  /** With every run that the hub holds in memory. */
  tick(runs: RunState[], elapsedMs: number): void;
  /** Await one call before the next. */
  deliver(): Promise<void>;
  close(): void;
}

export function createAlerts({ outbox, log, isTrial }: AlertsOptions): Alerts {
  const webhook = new Webhook(outbox, log);
  const tell = (key: string, alert: Alert): void =>
    void webhook.tell(key, alert).catch((err: unknown) => log.error({ err }, 'cannot store an alert'));
  const stalls = new StallAlerts(tell, (run) => !webhook.isOn || isTrial(run));
  return {
    webhook,
    start: (dashboard, webhookUrl) => void (webhookUrl && webhook.start(webhookUrl, dashboard)),
    hear: (run, finding) => stalls.hear(run, finding),
    tick: (runs, elapsedMs) => void (webhook.isOn && stalls.tick(runs, elapsedMs)),
    deliver: () => webhook.postNext(),
    close: () => webhook.close(),
  };
}
