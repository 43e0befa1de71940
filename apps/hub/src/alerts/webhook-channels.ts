import type { WebhookHost } from '@rankwatch/core/config';
import type { PreferenceStore } from '../store/preferences.ts';
import type { Channel, Failure } from './delivery.ts';
import { postJson } from './webhook.ts';

export function operatorsChannel(address: () => string | undefined): Channel {
  return {
    get isOn() {
      return address() !== undefined;
    },
    limits: { atOnce: 1, perHour: Infinity, ageMs: Infinity },
    async send({ body }, signal) {
      const failure = await postJson(address() ?? '', body, signal);
      // The operators may restart the hub with an address that works.
      return failure && { ...failure, isPermanent: false };
    },
  };
}

export function ownersChannel(preferences: PreferenceStore, hosts: () => WebhookHost[]): Channel {
  return {
    get isOn() {
      return hosts().length > 0;
    },
    limits: { atOnce: 256, perHour: 60, ageMs: 2 * 86_400_000 },
    async send({ recipient, body }, signal) {
      const { webhook } = await preferences.of(recipient);
      return webhook === null ? undefined : postToListed(webhook, hosts(), body, signal);
    },
  };
}

export async function postToListed(
  address: string,
  hosts: WebhookHost[],
  body: string,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const problem = refusalOf(address, hosts);
  return problem ? { problem, isPermanent: true } : postJson(new URL(address).href, body, signal);
}

/** Why an owner's webhook may not have this address. */
export function refusalOf(address: string, hosts: WebhookHost[]): string | undefined {
  if (hosts.length === 0)
    return 'this site lists no hosts for webhooks; an operator can add one to notifications.webhook-hosts';
  if (address.length > 2000) return "a webhook's address has at most 2,000 characters";
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /\s/.test(address))
    return 'a webhook must be one http or https URL, with no user name in it';
  const usualPort = url.protocol === 'https:' ? 443 : 80;
  const isListed = ({ name, port = usualPort }: WebhookHost): boolean =>
    name === url.hostname && port === Number(url.port || usualPort);
  if (hosts.some(isListed)) return undefined;
  return `this site does not list ${url.host} for webhooks; it lists ${hosts.map(describeHost).join(', ')}`;
}

export const describeHost = ({ name, port }: WebhookHost): string =>
  port === undefined ? name : `${name}:${port}`;
