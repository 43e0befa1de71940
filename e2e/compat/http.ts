/** The hub as a script sees it: plain HTTP and a websocket, with none of the product's own client code. */
import { WebSocket } from 'ws';
import type { Json } from './calls.ts';

export interface Address {
  url: string;
  token: string;
}

const headersOf = ({ token }: Address) => ({ authorization: `Bearer ${token}` });

async function resultOf(response: Response): Promise<Json> {
  const { result, error } = (await response.json()) as { result?: { data?: Json }; error?: Json };
  return { status: response.status, ...(error === undefined ? result : { error }) };
}

export async function query(hub: Address, procedure: string, input: Json | undefined): Promise<Json> {
  const search = input === undefined ? '' : `?input=${encodeURIComponent(JSON.stringify(input))}`;
  return resultOf(await fetch(`${hub.url}/trpc/${procedure}${search}`, { headers: headersOf(hub) }));
}

export async function mutate(hub: Address, procedure: string, input: Json | undefined): Promise<Json> {
  const headers = { ...headersOf(hub), 'content-type': 'application/json' };
  const body = JSON.stringify(input ?? {});
  return resultOf(await fetch(`${hub.url}/trpc/${procedure}`, { method: 'POST', headers, body }));
}

export function firstUpdate(hub: Address, path: string, input: Json | undefined): Promise<Json> {
  const socket = new WebSocket(`${hub.url.replace(/^http/, 'ws')}/trpc`, { headers: headersOf(hub) });
  return new Promise<Json>((resolve, reject) => {
    socket.on('error', reject);
    socket.on('close', () => reject(new Error(`${path} was closed before its first update`)));
    socket.on('open', () =>
      socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path, input } })),
    );
    socket.on('message', (frame: Buffer) => {
      if (String(frame) === 'PING') return socket.send('PONG');
      const { result, error } = JSON.parse(String(frame)) as {
        result?: { type: string; data: Json };
        error?: Json;
      };
      if (error !== undefined) resolve({ error });
      else if (result?.type === 'data') resolve({ data: result.data });
    });
  }).finally(() => socket.terminate());
}

export async function get(hub: Address, route: string): Promise<Json> {
  const response = await fetch(hub.url + route, { headers: headersOf(hub) });
  const [contentType = ''] = (response.headers.get('content-type') ?? '').split(';');
  const text = await response.text();
  const body =
    contentType === 'application/json'
      ? (JSON.parse(text) as Json)
      : route === '/metrics'
        ? describeMetrics(text)
        : null;
  return { status: response.status, contentType, body };
}

/** Each metric's type, and the names of its labels. */
function describeMetrics(text: string): Json {
  const metrics = [...text.matchAll(/^# TYPE (\w+) (\w+)$/gm)].map(([, name, type]) => {
    const labels = new RegExp(`^${name}\\{(.*)\\}`, 'm').exec(text)?.[1]?.match(/\w+(?==")/g) ?? [];
    return [name, { type, labels: Object.fromEntries(labels.map((label) => [label, true])) }];
  });
  return Object.fromEntries(metrics) as Json;
}
