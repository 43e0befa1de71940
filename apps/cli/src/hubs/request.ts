import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { HubAddress } from '@rankwatch/agent';

export interface HubAnswer {
  ok: boolean;
  status: number;
  json(): Promise<unknown>;
}

/** In place of `fetch`, whose parser reserves more address space than a login node's `ulimit -v` may allow. */
export async function requestHub(
  { url, token, socket }: HubAddress,
  timeoutMs: number,
  body?: string,
): Promise<HubAnswer> {
  const { request } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  const headers = {
    authorization: `Bearer ${token}`,
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  const options = {
    method: body === undefined ? 'GET' : 'POST',
    headers,
    ca: socket?.ca,
    signal: AbortSignal.timeout(timeoutMs),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on('error', reject).end(body),
  );
  const [status = 0, answer] = [response.statusCode, await text(response)];
  return { ok: status < 300, status, json: () => Promise.resolve(answer).then(JSON.parse) };
}
