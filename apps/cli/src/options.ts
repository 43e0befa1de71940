/** Parsers for option values. Each refuses a bad value with its cause, which becomes exit status 2. */
import { messageOf, parseDuration, runIdSchema } from '@rankwatch/core';
import { InvalidArgumentError } from 'commander';

/** Anything shorter is below what sampling can tell from an ordinary wait. */
const SHORTEST_STALL_MS = 100;

export function stallDuration(text: string): number {
  let ms: number;
  try {
    ms = parseDuration(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
  if (ms < SHORTEST_STALL_MS) throw new InvalidArgumentError(`It must be at least ${SHORTEST_STALL_MS}ms.`);
  return ms;
}

export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${lowest} to ${highest}.`);
  };
}

export function hubUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:')
    return url.origin + url.pathname.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be a URL such as http://127.0.0.1:7420.');
}

export function runId(text: string): string {
  if (runIdSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('It must be a run id, as `rankwatch runs list` shows them.');
}
