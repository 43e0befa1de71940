/**
 * What a program asks of rankwatch, as data. A release's fixtures hold each call with its answer, so no later change
 * to the tests can change what was asked. In any string of a call, `{{NAME.FIELD}}` stands for a part of an earlier answer.
 */
export type Json = null | boolean | number | string | Json[] | { [field: string]: Json };

interface ToHub {
  /** The name of the call that started the server. By default, `hub`. */
  server?: string;
  token?: string;
}

export type Request =
  /** Gives `status` and `stdout`, and `file` for the file that it wrote. Each is parsed if it is JSON. */
  | { type: 'command'; words: string[]; env?: Record<string, string>; file?: string }
  /** Leaves the command running. Gives its `pid`, and the named groups of the pattern that it printed. */
  | { type: 'start'; words: string[]; env?: Record<string, string>; prints: string }
  /** Interrupts what that call started, and gives its `status`. */
  | { type: 'interrupt'; started: string }
  /** Gives `status`, and `data` or `error`. */
  | ({ type: 'query' | 'mutation'; procedure: string; input?: Json } & ToHub)
  /** Gives the first `data`. */
  | ({ type: 'subscription'; procedure: string; input?: Json } & ToHub)
  /** Gives `status`, `contentType` and `body`. */
  | ({ type: 'get'; route: string } & ToHub)
  /** Gives the first post of that event to `{{webhook}}`. */
  | { type: 'webhook'; event: string };

export interface Expectations {
  /** For later calls to refer to. */
  name?: string;
  /** It is made again until these fields have these values. */
  until?: Record<string, Json>;
  /** The answer is new each time, so only its types and the fields listed here must be the same. Otherwise all must. */
  sameOnly?: string[];
}

export type Call = Request & Expectations;
export type AnsweredCall = Call & { answer: Json };

/** Calls in order, on a copy of the release's data folder that no other scenario sees. */
export interface Scenario<Each extends Call = Call> {
  title: string;
  /** Programs of e2e/cases that it runs on Open MPI. */
  cases: string[];
  calls: Each[];
}

export function isObject(value: Json | undefined): value is { [field: string]: Json } {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `path` reads `findings.0.kind`. */
export function fieldAt(value: Json | undefined, path: string): Json | undefined {
  return path.split('.').reduce((outer, field) => {
    if (Array.isArray(outer)) return outer[Number(field)];
    return isObject(outer) ? outer[field] : undefined;
  }, value);
}

export function describeCall(call: Call): string {
  if ('words' in call) return `rankwatch ${call.words.join(' ')}`;
  if ('procedure' in call) return `${call.procedure} ${JSON.stringify(call.input ?? {}).slice(0, 100)}`;
  if (call.type === 'get') return `GET ${call.route}`;
  return call.type === 'webhook' ? `the webhook's ${call.event}` : `interrupting ${call.started}`;
}
