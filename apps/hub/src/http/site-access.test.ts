import { afterEach, describe, expect, test, vi } from 'vitest';
import { migrate, migrations } from '../store/migrations.ts';
import { createSecret, hashOf } from '../store/secrets.ts';
import { openSessionStore } from '../store/session-store.ts';
import { openTokenStore } from '../store/token-store.ts';
import { temporaryFolder } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { bearer, PATIENCE, subscribe } from '../testing/sockets.ts';
import { databaseIn } from '../testing/stores.ts';

const HOUR_MS = 3_600_000;

async function call({ url }: ServedHub, route: string, token: string, input?: object) {
  const headers = { ...bearer(token), 'content-type': 'application/json' };
  const response = await fetch(url + route, {
    headers,
    ...(input && { method: 'POST', body: JSON.stringify(input) }),
  });
  return { status: response.status, ...((await response.json()) as { token: string; error?: unknown }) };
}

const auditOf = ({ folder }: ServedHub) =>
  databaseIn(folder).selectFrom('auditLog').select(['person', 'action']).execute();

afterEach(() => void vi.useRealTimers());

describe('a join token', () => {
  test('expires in a day, and opens nothing but /enrol and /whoami', async () => {
    const served = await startHub();
    const made = await served.client().tokens.create.mutate({ person: 'nodes', role: 'join' });
    const { token } = made;
    const list = await subscribe(served.url, token, 'runs.followList', {});

    expect(made.expiresAt).toBe(made.createdAt + 24 * HOUR_MS);
    expect(await call(served, '/whoami', token)).toMatchObject({ role: 'join', mayRunSite: false });
    expect(await call(served, '/metrics', token)).toMatchObject({ status: 403 });
    expect(await call(served, '/vouch', token, { person: 'ada' })).toMatchObject({ status: 403 });
    await expect(served.client(token).runs.list.query()).rejects.toThrow('only enrol');
    await expect(served.agent(token)).rejects.toThrow('403');
    await expect.poll(() => list.errorCodes, PATIENCE).toEqual(['FORBIDDEN']);
  });

  test('enrols a host once, whoever races for it, and never with a revoked secret', async () => {
    const served = await startHub();
    const [join, secrets] = [served.token('join', 'nodes'), [createSecret(), createSecret()]];
    const enrol = (secret: string, host = 'n01', token = join) =>
      call(served, '/enrol', token, { host, secret });
    const answers = await Promise.all(secrets.map((secret) => enrol(secret)));
    const [won, lost] = (answers[0].status === 200 ? secrets : secrets.toReversed()) as [string, string];

    expect(answers).toContainEqual({ status: 409, error: expect.stringContaining('token revoke n01') });
    expect(await enrol(won)).toEqual({ status: 200 });
    expect(await call(served, '/whoami', won)).toMatchObject({
      person: 'n01',
      role: 'agent',
      mayRunSite: true,
    });
    expect(await auditOf(served)).toEqual([{ person: 'nodes', action: 'enrol n01' }]);
    expect(await enrol(won, 'n02')).toMatchObject({ status: 409 });
    expect(await enrol('rw_short', 'n02')).toMatchObject({ status: 400 });
    expect(await enrol(lost, 'n 02')).toMatchObject({ status: 400 });
    expect(await enrol(lost, 'n02', served.token())).toMatchObject({ status: 403 });

    served.hub.store.tokens.revoke(served.hub.store.tokens.recordOf(won)!.id);
    expect(await enrol(won)).toEqual({ status: 409, error: expect.stringContaining('a new one') });
    expect(await enrol(lost)).toEqual({ status: 200 });
  });
});

describe('vouching', () => {
  test("is for new agents' tokens and operators', and not for those of an earlier release", async () => {
    const [folder, old] = [temporaryFolder(), createSecret()];
    const database = databaseIn(folder);
    await migrate(database, migrations.slice(0, 5));
    await database
      .insertInto('tokens')
      .values({ hash: hashOf(old), person: 'n00', role: 'agent', createdAt: 1 })
      .execute();
    const served = await startHub(folder);
    const { tokens } = served.client();
    const plain = await tokens.create.mutate({ person: 'n01', role: 'agent', mayRunSite: false });
    const all = [old, plain.token, served.token('user'), served.token('agent', 'n02'), served.token()];
    const answers = await Promise.all(all.map((token) => call(served, '/vouch', token, { person: 'bob' })));

    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 200, 200]);
    expect((await tokens.list.query()).filter((each) => each.mayRunSite).map(({ person }) => person)).toEqual(
      ['ada', 'n02', 'ada'],
    );
    expect(await call(served, '/vouch', all[3], { person: 'agent:n01' })).toMatchObject({ status: 400 });
  });

  test("gives a user's session, which outlives the hub and is deleted when it expires", async () => {
    const first = await startHub(temporaryFolder(), { publicUrl: 'https://hub.example/' });
    const answer = await call(first, '/vouch', first.token('agent', 'n01'), { person: 'root' });
    await first.stop();
    const served = await startHub(first.folder);

    expect(answer).toMatchObject({ url: 'https://hub.example', expiresAt: expect.any(Number) });
    expect(await served.client(answer.token).session.whoami.query()).toEqual({
      person: 'root',
      role: 'user',
    });
    expect(served.hub.store.tokens.list()).toHaveLength(1);
    vi.setSystemTime(Date.now() + 12 * HOUR_MS);
    expect(await call(served, '/whoami', answer.token)).toMatchObject({ status: 401 });
    await served.hub.store.flush();
    expect(await databaseIn(served.folder).selectFrom('sessions').selectAll().execute()).toEqual([]);
  });

  test('a session ends by its name, and with the token that vouched for it', async () => {
    const served = await startHub();
    const [node, { tokens }] = [served.token('agent', 'n01'), served.client()];
    const bob = await call(served, '/vouch', node, { person: 'bob' });
    const eve = await call(served, '/vouch', node, { person: 'eve' });
    const agent = await served.agent(bob.token);

    expect(await tokens.endSessions.mutate({ person: 'bob' })).toEqual({ ended: 1 });
    agent.socket.ping();
    expect(await agent.closed).toBe(1006);
    expect(await call(served, '/whoami', eve.token)).toMatchObject({ status: 200 });
    await tokens.revoke.mutate({ id: served.hub.store.tokens.recordOf(node)!.id });
    expect(await call(served, '/whoami', eve.token)).toMatchObject({ status: 401 });
  });
});

test('hosts and sessions are bounded', async () => {
  const database = databaseIn(temporaryFolder());
  await migrate(database);
  const tokens = await openTokenStore(database, 1);
  const sessions = await openSessionStore(database, { perPerson: 1, inAll: 3 });
  const open = (method: 'cluster' | 'oidc') =>
    sessions.open({ person: 'ada', role: 'user', method, grounds: '', expiresAt: Date.now() + HOUR_MS });
  const opened = [await open('oidc'), await open('cluster'), await open('cluster')];
  await tokens.enrol('n01', createSecret());

  await expect(tokens.enrol('n02', createSecret())).rejects.toThrow('limit of 1 hosts');
  await expect(open('oidc')).rejects.toThrow('limit of 3 sessions');
  expect(opened.map((token) => sessions.recordOf(token)?.revokedAt === null)).toEqual([true, false, true]);
});
