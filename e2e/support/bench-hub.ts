/** Benchmarks on a running hub, which spares each of them the start of a command. */
import { isLive, type BenchRequest, type BenchResult, type RunView } from '@rankwatch/core';
import type { RunningHub } from './sandbox.ts';
import { until } from './until.ts';

const LONGEST_RUN_MS = 120_000;

export type HubAccess = Pick<RunningHub, 'url' | 'token'>;

async function call<Value>(hub: HubAccess, path: string, body?: object): Promise<Value> {
  const answer = await fetch(`${hub.url}/trpc/${path}`, {
    headers: { authorization: `Bearer ${hub.token}`, 'content-type': 'application/json' },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(`${path} was refused: ${text}`);
  return (JSON.parse(text) as { result: { data: Value } }).result.data;
}

export const mutate = <Value>(hub: HubAccess, procedure: string, input: object) =>
  call<Value>(hub, procedure, input);

export const query = <Value>(hub: HubAccess, procedure: string, input: object) =>
  call<Value>(hub, `${procedure}?input=${encodeURIComponent(JSON.stringify(input))}`);

/** Runs a benchmark to its end. `status` is the run's, by which the command chooses its exit status. */
export async function benchOnHub(hub: RunningHub, request: BenchRequest) {
  const { id } = await mutate<{ id: string }>(hub, 'bench.launch', request);
  const { status } = await until(
    `the end of ${JSON.stringify(request)}`,
    async () => {
      const run = await query<RunView>(hub, 'runs.get', { id });
      return isLive(run) ? undefined : run;
    },
    LONGEST_RUN_MS,
  );
  return { status, result: await query<BenchResult>(hub, 'bench.result', { id }) };
}
