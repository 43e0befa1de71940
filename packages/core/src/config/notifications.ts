/** The `notifications` section of the configuration file. docs/notifications.md describes each setting. */
import * as z from 'zod';
import { fail, oneOf, parseWhole, within } from '../formats/field-values.ts';
import type { Field } from '../formats/file-fields.ts';
import { parseDuration } from '../formats/units.ts';

const USUAL_PORTS = { starttls: 587, smtps: 465, none: 25 };
const HOUR_MS = 3_600_000;
const ADDRESS = z.regexes.html5Email;

export interface MailConfig {
  host: string;
  port: number;
  tls: keyof typeof USUAL_PORTS;
  /** Holds the authorities to trust, in place of Node's. */
  caFile: string | undefined;
  login: { user: string; passwordFile: string } | undefined;
  from: string;
  /** An owner's address is their name at this domain. */
  domain: string;
  operators: string[];
}

/** So many jobs, of so many owners, that stick within this time of each other are a stall of the site. */
export interface SiteStallConfig {
  jobs: number;
  owners: number;
  withinMs: number;
}

export interface WebhookHost {
  /** As a URL has it: in lower case, and an IPv6 address in brackets. */
  name: string;
  /** Without one, that of http or https. */
  port: number | undefined;
}

export interface NotificationsConfig {
  mail: MailConfig | undefined;
  /** How long a mail may wait for other jobs to stick. */
  waitMs: number;
  siteStall: SiteStallConfig;
  webhookHosts: WebhookHost[];
}

export function readNotifications(section: Field | undefined): NotificationsConfig {
  const fields = section?.known(['mail', 'wait', 'site-stall', 'webhook-hosts']);
  const [mail, hosts] = [fields?.get('mail'), fields?.get('webhook-hosts')?.items() ?? []];
  return {
    mail: mail && readMail(mail),
    waitMs: fields?.get('wait')?.as(within(parseDuration, 0, HOUR_MS, '0s to 1h')) ?? 120_000,
    siteStall: readSiteStall(fields?.get('site-stall')),
    webhookHosts: hosts.map((host) => host.as(parseWebhookHost)),
  };
}

function readMail(mail: Field): MailConfig {
  mail.fields().get('password')?.refuse('every user can read this file; name another with password-file');
  const fields = mail.known([
    'host',
    'port',
    'tls',
    'ca-file',
    'user',
    'password-file',
    'from',
    'domain',
    'operators',
  ]);
  const needed = (name: string): Field => fields.get(name) ?? mail.refuse(`it needs the field ${name}`);
  const host = needed('host').as(parseHost);
  const tls = fields.get('tls')?.as(oneOf(['starttls', 'smtps', 'none'] as const)) ?? 'starttls';
  const domain = needed('domain').as(parseDomain);
  const login =
    fields.has('user') || fields.has('password-file')
      ? { user: needed('user').text(), passwordFile: needed('password-file').as(parsePath) }
      : undefined;
  if (login && tls === 'none' && !/^(localhost|127(\.\d+){3}|::1)$/.test(host))
    needed('tls').refuse('the password would cross the network in the clear; use starttls or smtps');
  const operators = fields.get('operators')?.items() ?? [];
  return {
    host,
    port: fields.get('port')?.as(parsePort) ?? USUAL_PORTS[tls],
    tls,
    caFile: fields.get('ca-file')?.as(parsePath),
    login,
    from: fields.get('from')?.as(parseAddress) ?? `rankwatch@${domain}`,
    domain,
    operators: operators.map((each) => each.as(parseAddress)),
  };
}

function readSiteStall(section: Field | undefined): SiteStallConfig {
  const fields = section?.known(['jobs', 'owners', 'within']);
  return {
    jobs: fields?.get('jobs')?.as(within(parseWhole, 2, 1_000_000, '2 to 1000000')) ?? 10,
    owners: fields?.get('owners')?.as(within(parseWhole, 1, 1_000_000, '1 to 1000000')) ?? 3,
    withinMs: fields?.get('within')?.as(within(parseDuration, 100, HOUR_MS, '100ms to 1h')) ?? 300_000,
  };
}

const parsePort = within(parseWhole, 1, 65_535, '1 to 65535');

function parseHost(text: string): string {
  if (/^([\w.-]{1,253}|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i.test(text)) return text;
  return fail('it must be a name or an address alone, such as smtp.example.org; port and tls are fields too');
}

function parseDomain(text: string): string {
  return ADDRESS.test(`user@${text}`) ? text : fail(`"${text}" is not a domain, such as example.org`);
}

function parseAddress(text: string): string {
  return ADDRESS.test(text) ? text : fail(`"${text}" is not one plain address, such as hpc@example.org`);
}

function parsePath(text: string): string {
  return text.startsWith('/') ? text : fail('it must be the whole path of a file, from /');
}

/** The error does not repeat the text, which may be a webhook's whole address. */
function parseWebhookHost(text: string): WebhookHost {
  const [, name, port] = /^([\w.-]{1,253}|\[[\da-f:]+\])(?::(\d+))?$/.exec(text.toLowerCase()) ?? [];
  if (name === undefined)
    fail('each must be one exact host, such as hooks.slack.com or chat.example.org:8443');
  return { name, port: port === undefined ? undefined : parsePort(port) };
}
