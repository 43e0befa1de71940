/** Real servers on loopback, for what a hub sends. Each stops when the test ends. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { portOf } from '@rankwatch/core';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import { onTestFinished } from 'vitest';

export interface WebhookReceiver {
  host: string;
  url: string;
  posts: Record<string, unknown>[];
}

/** `answer` gets the number of posts so far. */
export async function startReceiver(
  answer: (response: ServerResponse, count: number) => unknown = (response) => response.end(),
): Promise<WebhookReceiver> {
  const posts: WebhookReceiver['posts'] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => answer(response, posts.push(JSON.parse(body || '{}'))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${portOf(server)}`;
  return { host, url: `http://${host}/secret`, posts };
}

export interface ReceivedMail {
  to: string;
  headers: string;
  text: string;
  isSecure: boolean;
  user: unknown;
}

export async function startMailServer(
  options: SMTPServerOptions = {},
): Promise<{ port: number; mails: ReceivedMail[] }> {
  const mails: ReceivedMail[] = [];
  const smtp = new SMTPServer({
    authOptional: true,
    disabledCommands: options.key ? [] : ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, { envelope, secure: isSecure, user }, done) {
      const to = envelope.rcptTo.map(({ address }) => address).join();
      let raw = '';
      stream.on('data', (chunk: Buffer) => (raw += chunk.toString()));
      stream.on('end', () => {
        const [headers = '', ...body] = raw.replaceAll('=\r\n', '').replaceAll('\r\n', '\n').split('\n\n');
        mails.push({ to, headers, text: body.join('\n\n'), isSecure, user });
        done();
      });
    },
    ...options,
  });
  smtp.on('error', () => {});
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => smtp.close());
  return { port: portOf(smtp.server), mails };
}
