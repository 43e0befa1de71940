import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { messageOf, printable, truncate } from '@rankwatch/core';
import type { MailConfig } from '@rankwatch/core/config';
import * as z from 'zod';
import type { Message } from '../store/outbox.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import type { Channel, Failure } from './delivery.ts';

export const NO_MAIL = 'the configuration file has no notifications.mail';

/** Without `to`, it is for the person who is its recipient, unless they have turned mail off. */
const storedMailSchema = z.object({ to: z.string().optional(), subject: z.string(), text: z.string() });
export type Mail = Omit<z.infer<typeof storedMailSchema>, 'to'>;

const smtpErrorSchema = z.object({
  code: z.unknown().optional(),
  response: z.string().optional(),
  responseCode: z.number().optional(),
});

export const isMailAddress = (text: string): boolean => z.regexes.html5Email.test(text);

/** Nothing for a name that would be read as another address, or as several. */
export function addressOf(person: string, { domain }: MailConfig): string | undefined {
  return isMailAddress(`${person}@${domain}`) ? `${person}@${domain}` : undefined;
}

/** Sends by SMTP, with a connection for each mail. */
export class MailChannel implements Channel {
  /** A server may be slow to confirm a message that it has taken, and giving up then would send it twice. */
  readonly limits = { atOnce: 8, perHour: 30, ageMs: 2 * 86_400_000, timeoutMs: 120_000 };
  readonly #settings: () => MailConfig | undefined;
  readonly #preferences: PreferenceStore;
  #lastFailure: { problem: string; settings: string } | undefined;

  constructor(settings: () => MailConfig | undefined, preferences: PreferenceStore) {
    this.#settings = settings;
    this.#preferences = preferences;
  }

  get isOn(): boolean {
    return this.#settings() !== undefined;
  }

  /** A file that cannot be read, or the failure of the last attempt with these settings. */
  get problem(): string | undefined {
    const settings = this.#settings();
    try {
      if (settings) readFiles(settings);
    } catch (error) {
      return messageOf(error);
    }
    return this.#lastFailure?.settings === JSON.stringify(settings) ? this.#lastFailure?.problem : undefined;
  }

  async send(
    { key, recipient, body, createdAt }: Message,
    signal: AbortSignal,
  ): Promise<Failure | undefined> {
    const { to, ...mail } = storedMailSchema.parse(JSON.parse(body));
    if (to === undefined && !(await this.#preferences.of(recipient)).wantsMail) return undefined;
    const settings = this.#settings();
    if (!settings) return { problem: NO_MAIL, isPermanent: false };
    const address = to ?? addressOf(recipient, settings);
    if (!address) return { problem: `the name "${recipient}" makes no mail address`, isPermanent: true };
    // The same in each attempt, so that a mailbox can drop a copy.
    const id = createHash('sha256').update(`${createdAt} ${key}`).digest('hex').slice(0, 32);
    return this.sendTo(address, mail, settings, signal, id);
  }

  async sendTo(
    to: string,
    mail: Mail,
    settings: MailConfig,
    signal: AbortSignal,
    id?: string,
  ): Promise<Failure | undefined> {
    const { host, port, tls, from, domain } = settings;
    const { createTransport } = await import('nodemailer');
    const transport = createTransport({
      host,
      port,
      secure: tls === 'smtps',
      requireTLS: tls === 'starttls',
      ignoreTLS: tls === 'none',
      ...readFiles(settings),
    });
    const failure = await transport
      .sendMail({
        ...mail,
        from: { name: 'rankwatch', address: from },
        to: { name: '', address: to },
        // Keeps an out-of-office reply from answering (RFC 3834).
        headers: { 'auto-submitted': 'auto-generated' },
        ...(id && { messageId: `<${id}@${domain}>` }),
        signal,
      })
      .then(
        () => undefined,
        (error: unknown) => failureOf(error, `the mail server ${host}:${port}`, to, signal),
      );
    this.#lastFailure = failure && { problem: failure.problem, settings: JSON.stringify(settings) };
    return failure;
  }
}

/** For each mail, so that a new password needs no restart. */
function readFiles({ login, caFile }: MailConfig): object {
  return {
    ...(login && { auth: { user: login.user, pass: readSetting('password-file', login.passwordFile) } }),
    ...(caFile && { tls: { ca: readSetting('ca-file', caFile) } }),
  };
}

function readSetting(field: string, file: string): string {
  try {
    const text = readFileSync(file, 'utf8').replace(/[\r\n]+$/, '');
    if (text === '') throw new Error(`${file} is empty`);
    return text;
  } catch (cause) {
    throw new Error(`the hub cannot read notifications.mail.${field}: ${messageOf(cause)}`, { cause });
  }
}

function failureOf(error: unknown, server: string, to: string, signal: AbortSignal): Failure {
  const { code, response, responseCode: status } = smtpErrorSchema.safeParse(error).data ?? {};
  const cause = truncate(printable(messageOf(error).replace(/\s+/g, ' ').trim()), 500);
  const problem = signal.aborted
    ? `${server} did not answer in time`
    : `${server} ${response === undefined ? 'cannot be reached' : `refused a mail to ${to}`}: ${cause}`;
  // A refusal of the login or of STARTTLS is not one of the message, and ends when the settings are mended.
  const isOfMessage = (code === 'EENVELOPE' || code === 'EMESSAGE') && status !== 530;
  return { problem, isPermanent: isOfMessage && (status ?? 0) >= 500, status };
}
