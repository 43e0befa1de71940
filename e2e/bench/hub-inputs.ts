/** Small inputs that could each cost a hub gigabytes or minutes. A system test and a benchmark send the same ones. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENT_PATH, limits, PROTOCOL, type HubMessage } from '@rankwatch/core';
import { WebSocket } from 'ws';
import type { Sandbox } from '../support/sandbox.ts';

const END = { seq: 1, answered: 0, wantsStored: true };
const LONG_TEXT = 'x'.repeat(limits.textLength);

export const times = <Value>(count: number, make: (index: number) => Value): Value[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const metaOf = (id: string, command = ['./app']) => ({
  id,
  name: 'app',
  command,
  directory: '/',
  startedAt: 1,
  stallAfterMs: 60_000,
});

export const largeStep = (id = 0, outcome: string | null = null) => ({
  type: 'step',
  step: { id: String(id), key: null, size: limits.ranks, library: '', command: [], outcome, watchedRanks: 0 },
});

/** Every rank of the largest step changes, in 300 bytes. */
export function largeEntry(atMs: number) {
  const change = {
    ranks: [[0, limits.ranks, 1]],
    state: 'running',
    peers: [null],
    sinceMs: 0,
    call: null,
    site: null,
    tag: null,
    bytes: null,
  };
  const lists = { placed: [], tables: [], counters: [], stacks: [], events: [], findings: [] };
  const counts = { eventCount: 0, warningCount: 0, attachmentCount: 0, outputEnd: null };
  const entry = { atMs, callsPerSecond: null, changes: [change], endedBy: null, ...lists, ...counts };
  return { type: 'history', step: '0', entry };
}

export function findingOf(id: number, changes: object) {
  const claim = { kind: 'deadlock', layer: 'application', certainty: 'suspected', status: 'open' };
  const texts = { summary: 'Stuck.', nextStep: '', culprits: [], waiting: [], evidence: [] };
  return {
    type: 'finding',
    finding: { id, step: '0', ...claim, ...texts, openedAt: 1, withdrawnAt: null, ...changes },
  };
}

/** One person's view of a hub. */
export class User {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #sockets: WebSocket[] = [];

  constructor(url: string, token: string) {
    this.#url = url;
    this.#headers = { authorization: `Bearer ${token}` };
  }

  /** Resolves to a function that sends messages, and resolves to `stored` or the reason of a refusal for each. */
  async connect(protocol: number = PROTOCOL.newest): Promise<(...messages: object[]) => Promise<string[]>> {
    const socket = new WebSocket(this.#url.replace(/^http/, 'ws') + AGENT_PATH, { headers: this.#headers });
    const waiting: ((answer: string) => void)[] = [];
    this.#sockets.push(socket);
    socket.on('message', (frame: Buffer) => {
      const message = JSON.parse(frame.toString()) as HubMessage;
      if (message.type === 'stored' || message.type === 'refused')
        waiting.shift()?.(message.type === 'stored' ? 'stored' : message.reason);
    });
    await once(socket, 'open');
    socket.on('error', () => {}).send(JSON.stringify({ type: 'hello', protocol, host: 'n01', version: '' }));
    return (...messages) => {
      for (const message of messages) socket.send(JSON.stringify(message));
      const answered = messages.filter((message) => !('end' in message) || message.end !== null);
      return Promise.all(answered.map(() => new Promise<string>((answer) => waiting.push(answer))));
    };
  }

  /** Opens a run on a connection of its own, and sends the events a frame each. Resolves to the hub's answer. */
  async report(id: string, events: object[], command?: string[]): Promise<string> {
    const send = await this.connect();
    const [opened] = await send({ type: 'open', meta: metaOf(id, command), isLog: true });
    if (opened !== 'stored') return opened!;
    const frames = events.map((event) => ({ type: 'events', run: id, events: [event], end: null }));
    return (await send(...frames, { type: 'events', run: id, events: [], end: END }))[0]!;
  }

  /** Resolves to the text of the answer. */
  async query(procedure: string, input: object = {}): Promise<string> {
    const url = `${this.#url}/trpc/${procedure}?input=${encodeURIComponent(JSON.stringify(input))}`;
    const response = await fetch(url, { headers: this.#headers });
    if (!response.ok) throw new Error(`${procedure} failed: ${await response.text()}`);
    return response.text();
  }

  close(): void {
    for (const socket of this.#sockets) socket.terminate();
  }
}

/** Starts the built hub, with tokens for a user who sends the inputs and for one who only wants to work. */
export async function startSharedHub(sandbox: Sandbox) {
  const command = sandbox.rankwatch(['hub', '--port', '0']);
  const [, url] = await command.prints(/listens at (\S+),/);
  const operator = readFileSync(join(sandbox.dataFolder, 'token'), 'utf8').trim();
  const headers = { authorization: `Bearer ${operator}`, 'content-type': 'application/json' };
  const [sender, ada] = await Promise.all(
    ['sender', 'ada'].map(async (name) => {
      const body = JSON.stringify({ person: name, role: 'user' });
      const response = await fetch(`${url}/trpc/tokens.create`, { method: 'POST', headers, body });
      const { result } = (await response.json()) as { result: { data: { token: string } } };
      return new User(url!, result.data.token);
    }),
  );
  return { command, url: url!, pid: command.child.pid!, sender: sender!, ada: ada! };
}

async function inTurn(count: number, work: (index: number) => Promise<string>): Promise<string[]> {
  const answers = [];
  for (let index = 0; index < count; index++) answers.push(await work(index));
  return answers;
}

export interface HubInput {
  about: string;
  /** Resolves to the hub's answers. */
  send: (user: User) => Promise<string[]>;
  stored: number;
  /** Of all the others. */
  refusal?: RegExp;
}

export const hubInputs: HubInput[] = [
  {
    about: 'a malformed frame of 1.7 MB',
    async send(user) {
      const details = times(1024, () => ({ threads: times(550, () => ({})) }));
      return [
        await user.report('frame1', [{ type: 'samples', step: '0', host: 'n01', summaries: [], details }]),
      ];
    },
    stored: 0,
    refusal: /malformed at details\.0/,
  },
  {
    about: 'ten runs that claim 1,048,576 ranks, and a page of one',
    async send(user) {
      const answers = await inTurn(10, (index) => user.report(`claim${index}`, [largeStep()]));
      await user.query('runs.get', { id: 'claim0' });
      return answers;
    },
    stored: 4,
    refusal: /sender is at the hub's limit of 4,194,304 ranks/,
  },
  {
    about: "the same in the first release's protocol",
    send: (user) =>
      inTurn(10, async (index) => {
        const [send, run] = [await user.connect(1), `claim${index}`];
        const facts = [{ type: 'world', index: 1, size: limits.ranks, library: '' }];
        await send({ type: 'open', meta: metaOf(run), diagnosedBy: 'sender' });
        return (await send({ type: 'facts', run, seq: 1, facts }))[0]!;
      }),
    stored: 2,
    refusal: /limit of 4,194,304 ranks/,
  },
  {
    about: '4,096 runs of one user',
    async send(user) {
      const send = await user.connect();
      return send(...times(4096, (index) => ({ type: 'open', meta: metaOf(`number${index}`), isLog: true })));
    },
    stored: limits.quota.liveRuns,
    refusal: /limit of 1,024 live runs/,
  },
  {
    about: '20 runs with the longest command',
    send: (user) =>
      inTurn(20, (index) =>
        user.report(
          `command${index}`,
          [],
          times(limits.commandWords, () => LONG_TEXT),
        ),
      ),
    stored: 20,
  },
  {
    about: '180 findings with the longest evidence',
    async send(user) {
      const evidence = times(limits.evidence, () => ({ text: LONG_TEXT, ranks: [] }));
      return [
        await user.report(
          'evidence',
          times(180, (index) => findingOf(index + 1, { evidence })),
        ),
      ];
    },
    stored: 1,
  },
  {
    about: '180 findings that name 1,048,576 ranks',
    async send(user) {
      const findings = times(180, (index) => findingOf(index + 1, { culprits: [[0, limits.ranks, 1]] }));
      return [await user.report('culprits', [largeStep(), ...findings])];
    },
    stored: 0,
    refusal: /can name at most 8388608 ranks/,
  },
  {
    about: '24 entries of a history that name 1,048,576 ranks',
    send: async (user) => [await user.report('history', [largeStep(), ...times(24, largeEntry)])],
    stored: 1,
  },
];
