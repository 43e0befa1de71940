import { benchOf, isSiteRun, type Finding, type RunState } from '@rankwatch/core';
import type { HubConfig, NotificationsConfig } from '@rankwatch/core/config';
import type { Logger } from 'pino';
import type { Outbox } from '../store/outbox.ts';
import { Delivery } from './delivery.ts';
import { MailChannel, NO_MAIL } from './mail-channel.ts';
import { OperatorPosts, stallKeyOf } from './operator-posts.ts';
import { OwnNotifications } from './own-notifications.ts';
import { SiteAlerts } from './site-alerts.ts';
import { stallAlert, StallAlerts } from './stall-alerts.ts';
import { StuckRuns } from './stuck-runs.ts';
import { operatorsChannel, ownersChannel } from './webhook-channels.ts';
import { jsonOf, type Alert, type Webhook } from './webhook.ts';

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
  readonly own: OwnNotifications;
  /** Why mail cannot be delivered just now. */
  readonly problem: string | undefined;
  /** Nothing is sent before this. `dashboard` is where links lead. */
  start(dashboard: string, webhookUrl: string | undefined): void;
  hear(run: RunState, finding: Finding): void;
  hearEnd(run: RunState): void;
  /** With every run that the hub holds in memory. */
  tick(runs: RunState[], elapsedMs: number): void;
  /** Await one call before the next. */
  deliver(): Promise<void>;
  close(): void;
}

export function createAlerts({ outbox, config, log, isTrial }: AlertsOptions): Alerts {
  let started: { dashboard: string; webhookUrl: string | undefined } | undefined;
  const { preferences } = outbox;
  const settings = (): NotificationsConfig => config().notifications;
  const dashboard = (): string => started?.dashboard ?? '';
  const channels = {
    'operators-webhook': operatorsChannel(() => started?.webhookUrl),
    'owner-webhook': ownersChannel(preferences, () => settings().webhookHosts),
    mail: new MailChannel(() => settings().mail, preferences),
  };
  const delivery = new Delivery(outbox, channels, log);
  const hasWebhook = (): boolean => channels['operators-webhook'].isOn;
  const webhook: Webhook = {
    async tell(key, alert) {
      if (hasWebhook())
        await delivery.add(key, { channel: 'operators-webhook', recipient: '' }, jsonOf(alert, dashboard()));
    },
  };

  async function tellOwner(recipient: string, key: string, alert: Alert): Promise<void> {
    if (!channels['owner-webhook'].isOn || (await preferences.of(recipient)).webhook === null) return;
    await delivery.add(`own ${key}`, { channel: 'owner-webhook', recipient }, jsonOf(alert, dashboard()));
  }

  const logFailure = (err: unknown): void => log.error({ err }, 'cannot store an alert');
  const sitePosts = new OperatorPosts((key, alert) => void webhook.tell(key, alert).catch(logFailure));

  /** Once for each kind of stall in a run. */
  function postStall(run: RunState, finding: Finding): void {
    if (!started || isTrial(run.meta.id) || benchOf(run)?.spec.drill) return;
    const [key, alert] = [stallKeyOf({ run, finding }), stallAlert(run, finding)];
    if (!isSiteRun(run)) webhook.tell(key, alert).catch(logFailure);
    else if (hasWebhook()) sitePosts.hear({ run, finding });
    tellOwner(run.owner, key, alert).catch(logFailure);
  }

  const stalls = new StallAlerts(postStall);
  const stuck = new StuckRuns((run) => stalls.lastingOf(run));
  const site = new SiteAlerts({ stuck, outbox, delivery, webhook, hasWebhook, config });
  return {
    webhook,
    own: new OwnNotifications({ preferences, delivery, mail: channels.mail, settings, dashboard }),
    get problem() {
      if (channels.mail.isOn) return channels.mail.problem;
      const { policy, rules } = config().site;
      const actions = [policy, ...rules.map((rule) => rule.policy)].map(({ action }) => action ?? 'observe');
      return actions.some((action) => action !== 'observe')
        ? `the site's policy is to tell owners, but ${NO_MAIL}`
        : undefined;
    },
    start: (url, webhookUrl) => void (started = { dashboard: url, webhookUrl: webhookUrl || undefined }),
    hear(run, finding) {
      stalls.hear(run, finding);
      if (started) stuck.look(run);
    },
    hearEnd: (run) => stalls.hearAgain(run),
    tick(runs, elapsedMs) {
      if (!started) return;
      stalls.tick(runs, elapsedMs);
      site.tick(runs, elapsedMs);
      sitePosts.tick(elapsedMs, site.isSiteStalled);
    },
    async deliver() {
      if (started) await site.storeDue(started.dashboard).finally(() => delivery.sendDue());
    },
    close: () => delivery.close(),
  };
}
