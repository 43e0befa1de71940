/** Makes calls from outside: through the built command and HTTP. The same code asks a release and today's product. */
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Command } from '../support/command.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';
import { describeCall, fieldAt, type Call, type Json } from './calls.ts';
import { firstUpdate, get, mutate, query, type Address } from './http.ts';

export interface Caller {
  call(call: Call): Promise<Json>;
  /** What the last command wrote to stderr, which says why it failed. */
  stderr(): string;
  close(): void;
}

function parsedIfJson(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return text;
  }
}

/** `token` is the one to use where neither the call nor its server names another. */
export async function createCaller(sandbox: Sandbox, token = ''): Promise<Caller> {
  const posts: Json[] = [];
  const webhook = createServer((request, response) => {
    void json(request).then(
      (post) => response.end(String(posts.push(post as Json))),
      () => response.destroy(),
    );
  });
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  const answers: Record<string, Json> = {
    folder: sandbox.folder,
    webhook: `http://127.0.0.1:${(webhook.address() as AddressInfo).port}/`,
  };
  const running = new Map<string | undefined, Command>();
  let stderr = '';

  function fillIn(call: Call): Call {
    const earlier = (path: string): Json => {
      const value = fieldAt(answers, path);
      if (value === undefined) throw new Error(`${describeCall(call)} needs ${path}, which no answer had`);
      return value;
    };
    const asText = (_: string, path: string): string => {
      const value = earlier(path);
      return typeof value === 'string' ? value : JSON.stringify(value);
    };
    return JSON.parse(JSON.stringify(call), (_, value: Json) =>
      typeof value === 'string' ? value.replace(/\{\{([\w.-]+)\}\}/g, asText) : value,
    ) as Call;
  }

  function addressOf(call: { server?: string; token?: string }): Address {
    const server = answers[call.server ?? 'hub'] as { url: string; token?: string };
    return { url: server.url, token: call.token ?? server.token ?? token };
  }

  async function runCommand({ words, env, file }: Extract<Call, { type: 'command' }>): Promise<Json> {
    const command = sandbox.rankwatch(words, env);
    const answer = { status: await command.exited, stdout: parsedIfJson(command.stdout) };
    ({ stderr } = command);
    if (file === undefined || !existsSync(join(sandbox.folder, file))) return answer;
    return { ...answer, file: parsedIfJson(readFileSync(join(sandbox.folder, file), 'utf8')) };
  }

  async function startCommand({ name, words, env, prints }: Extract<Call, { type: 'start' }>): Promise<Json> {
    const command = sandbox.rankwatch(words, env);
    running.set(name, command);
    const { groups } = await command.prints(new RegExp(prints));
    return { pid: command.child.pid!, ...groups };
  }

  async function ask(call: Call): Promise<Json> {
    switch (call.type) {
      case 'command':
        return runCommand(call);
      case 'start':
        return startCommand(call);
      case 'interrupt':
        return { status: await running.get(call.started)!.kill('SIGINT') };
      case 'query':
        return query(addressOf(call), call.procedure, call.input);
      case 'mutation':
        return mutate(addressOf(call), call.procedure, call.input);
      case 'subscription':
        return firstUpdate(addressOf(call), call.procedure, call.input);
      case 'get':
        return get(addressOf(call), call.route);
      case 'webhook':
        return until(describeCall(call), () => posts.find((post) => fieldAt(post, 'event') === call.event));
    }
  }

  return {
    async call(template) {
      const call = fillIn(template);
      const awaited = Object.entries(call.until ?? {});
      let answer: Json = null;
      stderr = '';
      await until(
        () => `${JSON.stringify(call.until)} from ${describeCall(call)}: ${JSON.stringify(answer)}`,
        async () => {
          answer = await ask(call);
          return awaited.every(([path, value]) => fieldAt(answer, path) === value);
        },
      );
      if (call.name !== undefined) answers[call.name] = answer;
      return answer;
    },
    stderr: () => stderr,
    close() {
      webhook.close();
      webhook.closeAllConnections();
    },
  };
}
