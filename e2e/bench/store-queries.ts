/** Searches and the Usage page, asked over HTTP of the built hub. */
import type { RunListing } from '@rankwatch/core';
import { figure, medianOf, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';
import { DAY_MS, hostName } from './store-jobs.ts';
import { cpuMs } from './usage.ts';

const ROUNDS = 7;
const TARGET = { atMost: 300 };

/** Each round asks something else where it can, so that SQLite's cache does not answer. */
function searchesOf(count: number): [string, (round: number) => object][] {
  const daysAgo = (days: number): number => Date.now() - days * DAY_MS;
  const jobId = (round: number): string => String(4_000_000 + Math.floor((count * (round + 1)) / 10));
  const host = (round: number): string => hostName(4217 + 301 * round);
  return [
    ['the first page', () => ({})],
    ['a page of 300 days ago', (round) => ({ before: daysAgo(300 + round) })],
    ['a word of nearly every run', () => ({ search: 'rank' })],
    ['the same, 1,000 runs', () => ({ search: 'rank', limit: 1000 })],
    ['the same, 300 days ago', (round) => ({ search: 'rank', before: daysAgo(300 + round) })],
    ['one letter', () => ({ search: 'e' })],
    ['two letters of no run', () => ({ search: 'qz' })],
    ['words of no run', () => ({ search: 'no such words' })],
    ['two common words of no one run', () => ({ search: 'finished failed' })],
    [
      'eight common words of no one run',
      () => ({ search: 'finished with no finding ranks watched home cancelled' }),
    ],
    ['a word of no run, whose parts most have', () => ({ search: 'findinished' })],
    ["a job's id as a word", (round) => ({ search: jobId(round) })],
    ['a host as a word', (round) => ({ search: host(round) })],
    ['an owner and a program as words', (round) => ({ search: `user${2000 + round} lmp` })],
    ['a job', (round) => ({ job: jobId(round) })],
    ['an owner', (round) => ({ owner: `user${2900 + round}` })],
    ['a host', (round) => ({ host: host(round) })],
    ['an account and a partition', (round) => ({ account: `proj${300 + round}`, partition: 'gpu' })],
    ['since a year', () => ({ since: '365d' })],
    ['since an hour', () => ({ since: '1h' })],
    ['a verdict', () => ({ verdict: 'stuck' })],
    ['a verdict of no run', () => ({ verdict: 'unknown' })],
    ['a verdict and a category of no one run', () => ({ verdict: 'healthy', category: 'failed' })],
    ['stuck on a host, in a year', (round) => ({ verdict: 'stuck', host: host(round), since: '365d' })],
    [
      'the busiest owner, with every filter',
      (round) => ({
        owner: 'user0',
        search: 'finished',
        host: host(round),
        since: '365d',
        verdict: 'healthy',
      }),
    ],
  ];
}

export async function measureQueries(folder: string, count: number): Promise<void> {
  const startedAt = performance.now();
  const command = sandbox.rankwatch(['up', '--port', '0', '--no-open', '--data-dir', folder]);
  const [, url, operator] = await command.prints(/(http:\S+)\/#token=(\S+)/);
  figure({ key: 'startMs', about: "the hub's start", unit: 'ms' }, Math.round(performance.now() - startedAt));

  async function ask<Answer>(token: string, path: string, input: object, method = 'GET'): Promise<Answer> {
    const body = JSON.stringify(input);
    const response = await fetch(
      `${url}/trpc/${path}${method === 'GET' ? `?input=${encodeURIComponent(body)}` : ''}`,
      {
        method,
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        ...(method === 'POST' && { body }),
      },
    );
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return ((await response.json()) as { result: { data: Answer } }).result.data;
  }

  async function measure(about: string, token: string, path: string, inputOf: (round: number) => object) {
    const [times, cpuBefore]: [number[], number] = [[], cpuMs(command.child.pid!)];
    let answer: RunListing[] | { jobs: number } = [];
    for (let round = 0; round < ROUNDS; round++) {
      const askedAt = performance.now();
      answer = await ask<RunListing[] | { jobs: number }>(token, path, inputOf(round));
      times.push(performance.now() - askedAt);
    }
    medianOf({ key: about, about, unit: 'ms', target: TARGET }, times);
    const cpu = Math.round((cpuMs(command.child.pid!) - cpuBefore) / ROUNDS);
    tell(
      `    ${Array.isArray(answer) ? answer.length : answer.jobs} found, in ${cpu} ms of the hub's processor time`,
    );
  }

  const asBusiest = { person: 'user0', role: 'user' };
  const { token: user } = await ask<{ token: string }>(operator!, 'tokens.create', asBusiest, 'POST');
  for (const [about, inputOf] of searchesOf(count)) await measure(about, operator!, 'runs.list', inputOf);
  await measure('words of no one run, as the busiest user', user, 'runs.list', () => ({
    search: 'finished failed',
  }));
  for (const [who, token] of Object.entries({ 'an operator': operator!, 'the busiest user': user }))
    for (const since of ['1d', '7d', '30d', '90d', '365d'])
      await measure(`usage of ${since}, as ${who}`, token, 'usage.get', () => ({ since }));
  process.kill(command.child.pid!, 'SIGTERM');
  await command.exited;
}
