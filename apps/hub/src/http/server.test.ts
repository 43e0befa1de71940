import { get } from 'node:http';
import { limits } from '@rankwatch/core';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { RUN, temporaryFolder } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { bearer, openSocket, PATIENCE, subscribe } from '../testing/sockets.ts';
import { serveHub } from './server.ts';

/** `fetch` would not let a test set the Host header. */
function statusOf(url: string, headers: Record<string, string> = {}): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get(url, { headers, agent: false }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      reject,
    );
  });
}

afterEach(() => void vi.useRealTimers());

describe('tokens', () => {
  test('only /healthz answers without one', async () => {
    const served = await startHub();

    expect(await statusOf(`${served.url}/healthz`)).toBe(200);
    expect(await statusOf(`${served.url}/trpc/runs.list`)).toBe(401);
    expect(await statusOf(`${served.url}/trpc/runs.list`, bearer('rw_unknown'))).toBe(401);
    expect(await statusOf(`${served.url}/trpc/runs.list`, bearer(served.token()))).toBe(200);
  });

  test('a stranger cannot tell which procedures exist', async () => {
    const served = await startHub();

    expect(await statusOf(`${served.url}/trpc/no.such`)).toBe(401);
    expect(await statusOf(`${served.url}/trpc/no.such`, bearer(served.token()))).toBe(404);
  });

  test('an agent and a subscriber need one too', async () => {
    const served = await startHub();
    const stranger = await subscribe(served.url, 'rw_unknown', 'runs.followList', {});

    await expect(served.agent('rw_unknown')).rejects.toThrow('401');
    await expect.poll(() => stranger.errorCodes, PATIENCE).toEqual(['UNAUTHORIZED']);
    expect(stranger.views).toEqual([]);
  });

  test('a revoked one is refused, and its subscription ends', async () => {
    const served = await startHub();
    const [token, other] = [served.token(), served.token()];
    const list = await subscribe(served.url, token, 'runs.followList', {});
    await expect.poll(() => list.views, PATIENCE).toEqual([[]]);
    served.hub.store.tokens.revoke(served.hub.store.tokens.recordOf(token)!.id);

    await expect.poll(() => list.errorCodes, PATIENCE).toEqual(['UNAUTHORIZED']);
    await expect(served.agent(token)).rejects.toThrow('401');
    expect(await statusOf(`${served.url}/trpc/runs.list`, bearer(token))).toBe(401);
    expect(await statusOf(`${served.url}/trpc/runs.list`, bearer(other))).toBe(200);
  });

  test('an agent whose token is revoked is dropped at the next ping', async () => {
    const served = await startHub();
    const token = served.token();
    vi.useFakeTimers({ toFake: ['setInterval'] });
    const [revoked, kept] = [await served.agent(token), await served.agent()];
    served.hub.store.tokens.revoke(served.hub.store.tokens.recordOf(token)!.id);
    vi.advanceTimersToNextTimer();

    expect(await revoked.closed).toBe(1006);
    expect(await kept.hello().open()).toBe(0);
  });

  test('one that expires is refused from then on, and its connections end', async () => {
    const served = await startHub();
    const input = { person: 'ada', role: 'user', expiresInMs: 60_000 } as const;
    const { token, createdAt, expiresAt } = await served.client().tokens.create.mutate(input);
    const agent = await served.agent(token);
    const list = await subscribe(served.url, token, 'runs.followList', {});
    await expect.poll(() => list.views, PATIENCE).toEqual([[]]);
    vi.setSystemTime(createdAt + 60_000);
    agent.socket.ping();

    expect(expiresAt).toBe(createdAt + 60_000);
    expect(await agent.closed).toBe(1006);
    await expect.poll(() => list.errorCodes, PATIENCE).toEqual(['UNAUTHORIZED']);
    expect(await statusOf(`${served.url}/whoami`, bearer(token))).toBe(401);
  });
});

describe('rate limits', () => {
  const rateLimits = { perToken: 2, failuresPerAddress: 1 };

  test('a token over its limit is told so, on every route, and other tokens go on', async () => {
    const served = await startHub(temporaryFolder(), { rateLimits });
    const token = served.token();
    const { list } = served.client(token).runs;
    await Promise.all([list.query(), list.query()]);
    const following = await subscribe(served.url, token, 'runs.followList', {});

    await expect(list.query()).rejects.toThrow('limit is 2 requests a minute for one token');
    await expect(served.agent(token)).rejects.toThrow('429');
    await expect.poll(() => following.errorCodes, PATIENCE).toEqual(['TOO_MANY_REQUESTS']);
    expect(await served.client().runs.list.query()).toEqual([]);
  });

  test('failed sign-ins are limited by address, which locks out no valid token', async () => {
    const served = await startHub(temporaryFolder(), { rateLimits });

    expect(await statusOf(`${served.url}/whoami`, bearer('rw_one'))).toBe(401);
    await expect(served.client('rw_two').runs.list.query()).rejects.toThrow('1 failed sign-ins a minute');
    expect(await served.client().runs.list.query()).toEqual([]);
  });
});

describe('Host and Origin', () => {
  test.for([
    { host: 'hub.example' },
    { host: 'localhost.example:7420' },
    { host: 'localhost:7420', origin: 'http://pages.example' },
    { host: 'localhost:7420', origin: 'http://localhost:7421' },
    { host: 'localhost:7420', origin: 'null' },
  ] as Record<string, string>[])('%o is refused, even with a token', async (foreign) => {
    const served = await startHub();
    const headers = { ...foreign, ...bearer(served.token()) };

    expect(await statusOf(`${served.url}/healthz`, headers)).toBe(403);
    expect(await statusOf(`${served.url}/trpc/runs.list`, headers)).toBe(403);
    await expect(openSocket(`${served.url}/trpc`, headers)).rejects.toThrow('403');
    await expect(openSocket(`${served.url}/agent`, headers)).rejects.toThrow('403');
  });

  test.for(['localhost:9000', '127.0.0.1:9000', '[::1]:9000'])('a tunnel from %s is served', async (host) => {
    const served = await startHub();
    const headers = { host, origin: `http://${host}`, ...bearer(served.token()) };

    expect(await statusOf(`${served.url}/trpc/runs.list`, headers)).toBe(200);
    await expect(openSocket(`${served.url}/trpc`, headers)).resolves.toBeDefined();
  });
});

test('a request over the limit is refused, over HTTP and over a websocket', async () => {
  const served = await startHub();
  const body = JSON.stringify({ id: RUN, padding: 'x'.repeat(limits.requestBytes) });
  const headers = { ...bearer(served.token()), 'content-type': 'application/json' };
  const socket = await openSocket(`${served.url}/trpc`, {});
  const closed = new Promise((resolve) => socket.on('close', resolve));
  socket.send(body);

  expect(await closed).toBe(1009);
  expect((await fetch(`${served.url}/trpc/runs.stop`, { method: 'POST', headers, body })).status).toBe(413);
});

test('a port that is taken is named, with the remedy', async () => {
  const served = await startHub();
  const port = Number(new URL(served.url).port);

  await expect(serveHub(served.hub, { port })).rejects.toThrow(new RegExp(`port ${port} .*--port`));
});
