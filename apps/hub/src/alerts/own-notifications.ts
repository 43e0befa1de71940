/** What a person can see, change and test of how they are told. */
import { RankwatchError } from '@rankwatch/core';
import type { NotificationsConfig } from '@rankwatch/core/config';
import type { PreferenceStore } from '../store/preferences.ts';
import type { Delivery, Failure } from './delivery.ts';
import { addressOf, isMailAddress, NO_MAIL, type MailChannel } from './mail-channel.ts';
import { mailOf } from './site-messages.ts';
import { describeHost, postToListed, refusalOf } from './webhook-channels.ts';
import { jsonOf } from './webhook.ts';

const TESTS_A_MINUTE = 6;

export interface NotificationStatus {
  person: string;
  /** `address` is null where the hub sends no mail. */
  mail: { isOn: boolean; address: string | null; problem: string | null };
  /** The rest of its address is a secret. */
  webhook: { origin: string; problem: string | null } | null;
  webhookHosts: string[];
}

export interface OwnNotificationsOptions {
  preferences: PreferenceStore;
  delivery: Delivery;
  mail: MailChannel;
  settings: () => NotificationsConfig;
  dashboard: () => string;
}

export class OwnNotifications {
  readonly #options: OwnNotificationsOptions;
  #recentTests: { person: string; at: number }[] = [];

  constructor(options: OwnNotificationsOptions) {
    this.#options = options;
  }

  async statusOf(person: string): Promise<NotificationStatus> {
    const { preferences, delivery, settings } = this.#options;
    const [{ wantsMail, webhook }, { mail, webhookHosts }] = [await preferences.of(person), settings()];
    const [mailProblem = null, webhookProblem = null] = (['mail', 'owner-webhook'] as const).map((channel) =>
      delivery.problemOf({ channel, recipient: person }),
    );
    return {
      person,
      mail: { isOn: wantsMail, address: (mail && addressOf(person, mail)) ?? null, problem: mailProblem },
      webhook:
        webhook === null
          ? null
          : { origin: new URL(webhook).origin, problem: refusalOf(webhook, webhookHosts) ?? webhookProblem },
      webhookHosts: webhookHosts.map(describeHost),
    };
  }

  setMail(person: string, wantsMail: boolean): Promise<void> {
    return this.#options.preferences.change(person, { wantsMail });
  }

  /** Null removes it. */
  async setWebhook(person: string, webhook: string | null): Promise<void> {
    const { preferences, delivery, settings } = this.#options;
    const refusal = webhook !== null && refusalOf(webhook, settings().webhookHosts);
    if (refusal) throw new RankwatchError('usage', refusal);
    await preferences.change(person, { webhook });
    delivery.forgetProblem({ channel: 'owner-webhook', recipient: person });
  }

  async testWebhook(person: string): Promise<void> {
    const { preferences, delivery, settings, dashboard } = this.#options;
    const { webhook } = await preferences.of(person);
    if (webhook === null) throw new RankwatchError('usage', 'you have no webhook to test');
    const lines = [`This is a test of the webhook of ${person}.`];
    const body = jsonOf({ event: 'test', lines, path: '/', details: { owner: person } }, dashboard());
    await this.#test(person, (signal) => postToListed(webhook, settings().webhookHosts, body, signal));
    delivery.forgetProblem({ channel: 'owner-webhook', recipient: person });
  }

  /** Resolves to the address, which is the person's own unless `to` is given. */
  async testMail(person: string, to: string | undefined): Promise<string> {
    const { mail, settings, dashboard } = this.#options;
    const config = settings().mail;
    if (!config) throw new RankwatchError('usage', `this hub sends no mail: ${NO_MAIL}`);
    const address = to ?? addressOf(person, config);
    if (!address) throw new RankwatchError('usage', `the name "${person}" makes no mail address; give one`);
    if (!isMailAddress(address))
      throw new RankwatchError('usage', `"${address}" is not one plain mail address`);
    const text = `${person} asked for this mail, to test that the hub can tell owners of their stuck jobs.`;
    const message = mailOf('A test from rankwatch', [text], [dashboard()]);
    await this.#test(person, (signal) => mail.sendTo(address, message, config, signal));
    return address;
  }

  async #test(person: string, send: (signal: AbortSignal) => Promise<Failure | undefined>): Promise<void> {
    this.#recentTests = this.#recentTests.filter(({ at }) => performance.now() - at < 60_000);
    if (this.#recentTests.filter((each) => each.person === person).length >= TESTS_A_MINUTE)
      throw new RankwatchError('busy', `the limit is ${TESTS_A_MINUTE} tests a minute; try again later`);
    this.#recentTests.push({ person, at: performance.now() });
    const failure = await this.#options.delivery.attempt(send);
    if (failure) throw new RankwatchError('unavailable', failure.problem);
  }
}
