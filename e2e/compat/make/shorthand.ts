/** Short ways to write calls. */
import type { Call, Expectations, Json } from '../calls.ts';

type Extra = Expectations & { env?: Record<string, string>; file?: string; server?: string; token?: string };

/** A line is split at its spaces. */
const wordsOf = (line: string | string[]): string[] => (Array.isArray(line) ? line : line.split(' '));

export const command = (line: string | string[], extra: Extra = {}): Call => ({
  type: 'command',
  words: wordsOf(line),
  ...extra,
});

export const start = (name: string, line: string, prints: RegExp, extra: Extra = {}): Call => ({
  type: 'start',
  name,
  words: wordsOf(line),
  prints: prints.source,
  sameOnly: [],
  ...extra,
});

export const interrupt = (started: string): Call => ({ type: 'interrupt', started });
export const get = (route: string, extra: Extra = {}): Call => ({ type: 'get', route, ...extra });
export const posted = (event: string): Call => ({ type: 'webhook', event, sameOnly: [] });

const procedureCall =
  (type: 'query' | 'mutation' | 'subscription') =>
  (procedure: string, input?: Json, extra: Extra = {}): Call => ({ type, procedure, input, ...extra });
export const query = procedureCall('query');
export const mutation = procedureCall('mutation');
export const subscription = procedureCall('subscription');

/** For an answer that is new each time, but for these fields. */
export const fresh = (...sameOnly: string[]): Expectations => ({ sameOnly });

/** The patterns match the addresses alone, so that the words around them are free to change. */
export const HUB_URL = /(?<url>http:\/\/127\.0\.0\.1:\d+)\D/;
export const SIGN_IN_LINK = /(?<url>http:\/\/127\.0\.0\.1:\d+)\S*#token=(?<token>\S+)\s/;

export const MPIRUN = 'mpirun.openmpi -np';
export const QUICK = '--iterations 20 --warmup 2';
