import type * as z from 'zod';

export const errorCodes = [
  /** The command line or an input is wrong; the message says how. */
  'usage',
  /** A frame, segment or file is not what it claims to be. */
  'malformed',
  'forbidden',
  'not-found',
  /** A host runs another benchmark, and may be free later. */
  'busy',
  /** Something that rankwatch needs is missing or full. */
  'unavailable',
] as const;
export type ErrorCode = (typeof errorCodes)[number];

/** An error whose message is written for the user. Any other error is a bug. */
export class RankwatchError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, cause?: unknown) {
    super(message, { cause });
    this.name = 'RankwatchError';
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a program that `execFile` ran said as it failed, on one line and without the command. */
export function stderrOf(error: unknown): string {
  return messageOf(error)
    .replace(/^Command failed: .*\n/, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** The `ENOENT` of a system call, and the like. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** Validates untrusted data, naming the first field that is wrong. */
export function parseAs<Value>(schema: z.ZodType<Value>, data: unknown, what: string): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = issue?.path.length ? ` at ${issue.path.map(String).join('.')}` : '';
  throw new RankwatchError('malformed', `${what} is malformed${place}: ${issue?.message}`);
}
