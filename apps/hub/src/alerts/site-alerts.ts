/**
 * Decides who hears of a site's stuck jobs. An owner gets one mail for a job or an array. While the whole site stalls, the
 * operators get one summary, and an owner gets one mail for all jobs that are only suspected.
 */
import { policyFor, type Policy, type RunState } from '@rankwatch/core';
import type { HubConfig } from '@rankwatch/core/config';
import type { Outbox } from '../store/outbox.ts';
import type { Delivery } from './delivery.ts';
import type { Mail } from './mail-channel.ts';
import { jobMail, mailOf, ownersSiteStallMail, siteStallAlert } from './site-messages.ts';
import {
  arrayOf,
  groupRuns,
  hasEnded,
  isProven,
  isSiteStalled,
  jobKeyOf,
  type StuckRun,
  type StuckRuns,
} from './stuck-runs.ts';
import type { Webhook } from './webhook.ts';

/** What is certain waits only for the others that stick in the same moment. */
const SHORT_WAIT_MS = 15_000;
/** A stall that comes back so soon, or is found again by a restarted hub, is the same one. */
const SAME_STALL_MS = 3_600_000;
const STALL_KEY = 'site-stall ';

interface SiteStall {
  /** What the keys of its messages begin with. */
  key?: string;
  ageMs: number;
  /** Since enough jobs were last stuck. */
  calmMs: number;
  told: Set<string>;
}

export interface SiteAlertsOptions {
  stuck: StuckRuns;
  outbox: Outbox;
  delivery: Delivery;
  webhook: Webhook;
  hasWebhook: () => boolean;
  config: () => HubConfig;
}

export class SiteAlerts {
  readonly #options: SiteAlertsOptions;
  #stall: SiteStall | undefined;

  constructor(options: SiteAlertsOptions) {
    this.#options = options;
  }

  get isSiteStalled(): boolean {
    return this.#stall !== undefined;
  }

  tick(runs: RunState[], elapsedMs: number): void {
    const { stuck, config } = this.#options;
    const { site, notifications } = config();
    stuck.tick(runs, elapsedMs);
    const isStalled = site.isEnabled && isSiteStalled(stuck.all, notifications.siteStall);
    if (isStalled) this.#stall ??= { ageMs: 0, calmMs: 0, told: new Set() };
    if (!this.#stall) return;
    this.#stall.ageMs += elapsedMs;
    this.#stall.calmMs = isStalled ? 0 : this.#stall.calmMs + elapsedMs;
    // Jobs recover one by one, and the last of them are not at fault either.
    if (this.#stall.calmMs > notifications.siteStall.withinMs) this.#stall = undefined;
  }

  /** Stores the messages whose time has come. What fails is tried again by the next call. */
  async storeDue(dashboard: string): Promise<void> {
    const { stuck, config } = this.#options;
    const [stall, { waitMs }] = [this.#stall, config().notifications];
    const shortWaitMs = Math.min(waitMs, SHORT_WAIT_MS);
    if (stall && stall.ageMs >= shortWaitMs && stall.calmMs === 0)
      await this.#tellOperators(stall, dashboard);

    for (const each of stuck.all) if (hasEnded(each) && !this.#isMailed(each)) each.isTold = true;
    const untold = stuck.all.filter((each) => !each.isTold && this.#isMailed(each));
    for (const [key, tasks] of groupRuns(untold, jobKeyOf)) {
      const isDue = (each: StuckRun): boolean =>
        isProven(each)
          ? arrayOf(each.run) === undefined || each.ageMs >= shortWaitMs
          : !stall && each.ageMs >= waitMs;
      const first = tasks.find((each) => isProven(each) && isDue(each)) ?? tasks.find(isDue);
      if (!first) continue;
      const mail = jobMail(first, tasks, this.#policyOf(first), dashboard);
      await this.#mailOwner(`job ${key}`, first.run.owner, mail);
      for (const each of tasks) each.isTold = true;
    }

    const suspected = untold.filter((each) => !each.isTold && !isProven(each));
    if (stall) await this.#tellOwners(stall, suspected, dashboard);
  }

  async #tellOperators(stall: SiteStall, dashboard: string): Promise<void> {
    const { stuck, config, webhook, delivery } = this.#options;
    const running = stuck.all.filter((each) => !hasEnded(each));
    await this.#once(stall, 'webhook', (key) => webhook.tell(key, siteStallAlert(running)));
    if (!running.some((each) => this.#isMailed(each))) return;
    for (const recipient of config().notifications.mail?.operators ?? [])
      await this.#once(stall, `operator ${recipient}`, (key) => {
        const { title, paragraphs, path } = siteStallAlert(running);
        const mail = mailOf(title, paragraphs[0], [dashboard + path], paragraphs[1]);
        return delivery.add(key, { channel: 'mail', recipient }, JSON.stringify({ ...mail, to: recipient }));
      });
  }

  async #tellOwners(stall: SiteStall, suspected: StuckRun[], dashboard: string): Promise<void> {
    const { mail, waitMs } = this.#options.config().notifications;
    const areOperatorsTold = this.#options.hasWebhook() || (mail?.operators.length ?? 0) > 0;
    for (const [owner, own] of groupRuns(suspected, (run) => run.owner)) {
      if (!own.some(({ ageMs }) => ageMs >= waitMs)) continue;
      await this.#once(stall, `owner ${owner}`, (key) =>
        this.#mailOwner(key, owner, ownersSiteStallMail(own, areOperatorsTold, dashboard)),
      );
      // The others still get their own mail if they outlast the stall.
      for (const each of own.filter(hasEnded)) each.isTold = true;
    }
  }

  async #once(stall: SiteStall, whom: string, tell: (key: string) => Promise<void>): Promise<void> {
    if (stall.told.has(whom)) return;
    stall.key ??= await this.#keyOfStall();
    await tell(`${stall.key} ${whom}`);
    stall.told.add(whom);
  }

  async #keyOfStall(): Promise<string> {
    const { outbox, stuck } = this.#options;
    const lastAt = Number((await outbox.lastKey(STALL_KEY))?.split(' ')[1]);
    const older = stuck.all.filter(({ finding }) => finding.openedAt <= lastAt);
    const isSame = Date.now() - lastAt < SAME_STALL_MS || older.length > stuck.all.length / 2;
    return `${STALL_KEY}${isSame ? lastAt : Date.now()}`;
  }

  async #mailOwner(key: string, owner: string, mail: Mail): Promise<void> {
    const { outbox, delivery } = this.#options;
    if ((await outbox.preferences.of(owner)).wantsMail)
      await delivery.add(key, { channel: 'mail', recipient: owner }, JSON.stringify(mail));
  }

  #policyOf({ run }: StuckRun): Policy {
    return policyFor(this.#options.config().site, run.owner, run.job);
  }

  #isMailed(stuck: StuckRun): boolean {
    const { site, notifications } = this.#options.config();
    return site.isEnabled && notifications.mail !== undefined && this.#policyOf(stuck).action !== 'observe';
  }
}
