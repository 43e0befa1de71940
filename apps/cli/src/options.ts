/** What the commands' options share. Each parser refuses a bad value with its cause, which becomes exit status 2. */
import { messageOf, parseDuration, runIdSchema } from '@rankwatch/core';
import { InvalidArgumentError, Option } from 'commander';

/** Anything shorter is below what sampling can tell from an ordinary wait. */
const SHORTEST_STALL_MS = 100;

export const example = (...lines: string[]): string =>
  `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;

export const hubOption = (): Option =>
  new Option(
    '--hub <url>',
    'the hub to use, with RANKWATCH_TOKEN (default: the one that `up` runs here)',
  ).argParser(hubUrl);

export function parsedBy<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export function stallDuration(text: string): number {
  const ms = parsedBy(parseDuration)(text);
  if (ms < SHORTEST_STALL_MS) throw new InvalidArgumentError(`It must be at least ${SHORTEST_STALL_MS}ms.`);
  return ms;
}

export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    const range = highest === Infinity ? '' : ` from ${lowest} to ${highest}`;
    throw new InvalidArgumentError(`It must be a whole number${range}.`);
  };
}

function hubUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:')
    return url.origin + url.pathname.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be a URL such as http://127.0.0.1:7420.');
}

export function runId(text: string): string {
  if (runIdSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('It must be a run id, as `rankwatch runs list` shows them.');
}
