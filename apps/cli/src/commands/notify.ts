import { createInterface } from 'node:readline';
import { RankwatchError } from '@rankwatch/core';
import { withHub, type HubClient } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';
import { print, printJson, say } from '../output/say.ts';

export interface NotifyOptions extends HubChoice {
  mail?: 'on' | 'off';
  setWebhook?: string;
  removeWebhook?: boolean;
  test?: boolean;
  to?: string;
  json?: boolean;
}

type Status = Awaited<ReturnType<HubClient['notifications']['get']['query']>>;

export async function notify(options: NotifyOptions): Promise<void> {
  const url = options.setWebhook === '-' ? await readAddress() : options.setWebhook;
  const status = await withHub(options, async (hub) => {
    const { notifications } = hub;
    if (url !== undefined) await notifications.setWebhook.mutate({ url });
    if (options.removeWebhook) await notifications.removeWebhook.mutate({});
    if (options.mail) await notifications.setMail.mutate({ isOn: options.mail === 'on' });
    if (options.test) await sendTests(hub, options.to);
    return notifications.get.query();
  });
  if (options.json) printJson(status);
  else print(...describeMail(status), ...describeWebhook(status));
}

async function readAddress(): Promise<string> {
  if (process.stdin.isTTY) say("paste the webhook's address, and press Enter");
  const lines = createInterface({ input: process.stdin });
  try {
    for await (const line of lines) if (line.trim()) return line.trim();
  } finally {
    process.stdin.destroy();
  }
  throw new RankwatchError('usage', 'stdin holds no address for --set-webhook');
}

/** One that fails does not keep the other from being tried. */
async function sendTests({ notifications, session }: HubClient, to: string | undefined): Promise<void> {
  const [{ mail, webhook }, { role }] = [await notifications.get.query(), await session.whoami.query()];
  const testsMail = to !== undefined || (role === 'operator' && (mail.address !== null || !webhook));
  const tests = [
    testsMail &&
      notifications.testMail.mutate({ to }).then((sent) => say(`the mail server took a mail to ${sent.to}`)),
    (webhook !== null || !testsMail) &&
      notifications.testWebhook.mutate({}).then(() => say('your webhook took a test')),
  ].filter((test) => test !== false);
  await Promise.allSettled(tests);
  await Promise.all(tests);
}

const describeProblem = (problem: string | null): string[] => (problem ? [`Problem  ${problem}`] : []);

function describeMail({ person, mail: { isOn, address, problem } }: Status): string[] {
  if (!isOn) return ['Mail     off'];
  if (address === null) return [`Mail     on, but this hub sends none to ${person}`];
  return [`Mail     to ${address}, where the site's policy is to tell owners`, ...describeProblem(problem)];
}

function describeWebhook({ webhook, webhookHosts }: Status): string[] {
  if (webhook) return [`Webhook  ${webhook.origin}/…`, ...describeProblem(webhook.problem)];
  const hosts = webhookHosts.length > 0 ? `one at ${webhookHosts.join(', ')}` : 'none';
  return [`Webhook  none; this site allows ${hosts}`];
}
