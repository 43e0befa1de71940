/** `notify`, against a built hub, which loads its mail library only when it sends. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { portOf } from '@rankwatch/core';
import { SMTPServer } from 'smtp-server';
import { expect } from 'vitest';
import { builtCommand } from '../support/sandbox.ts';
import { test } from './fixture.ts';

test("a webhook is set from stdin and never shown, and a test mail fails in the server's words", async ({
  sandbox,
  onTestFinished,
}) => {
  const posts: unknown[] = [];
  const receiver = createServer((request, response) => {
    void json(request).then((body) => [posts.push(body), response.end()]);
  });
  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onRcptTo: (_address, _session, done) => done(new Error('Relaying denied')),
  });
  await Promise.all([receiver, smtp.server].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
  onTestFinished(() => void [receiver.close(), smtp.close()]);
  const host = `127.0.0.1:${portOf(receiver)}`;
  const mail = { host: '127.0.0.1', port: portOf(smtp.server), tls: 'none', domain: 'hpc.example' };
  writeFileSync(
    join(sandbox.folder, 'config.yaml'),
    JSON.stringify({ notifications: { mail, 'webhook-hosts': host } }),
  );
  const hub = sandbox.rankwatch(['hub', '--port', '0', '--config', 'config.yaml']);
  await hub.prints(/listens at/);

  const script = 'echo "$HOOK" | "$@" notify --set-webhook - --mail off --test';
  const notify = sandbox.start(['sh', '-c', script, 'sh', ...builtCommand], {
    HOOK: `http://${host}/secret`,
  });
  expect(await notify.exited).toBe(1);
  expect(notify.stderr).toMatch(/your webhook took a test\n.*550 Relaying denied/);
  expect(posts).toMatchObject([{ event: 'test' }]);
  const shown = sandbox.rankwatch(['notify']);
  await shown.exited;
  expect(shown.stdout).toBe(`Mail     off\nWebhook  http://${host}/…\n`);
  expect(notify.stderr + hub.stdout + hub.stderr).not.toContain('secret');
  expect(await sandbox.json('notify', '--remove-webhook')).toMatchObject({ webhook: null });
});
