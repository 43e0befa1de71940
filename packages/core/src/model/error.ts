import type * as z from 'zod';

export type ErrorCode =
  /** The command line or an input is wrong; the message says how. */
  | 'usage'
  /** A frame, segment or file is not what it claims to be. */
  | 'malformed'
  | 'forbidden'
  | 'not-found'
  /** Something that rankwatch needs is missing, busy or full. */
  | 'unavailable';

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

/** Validates untrusted data, naming the first field that is wrong. */
export function parseAs<Value>(schema: z.ZodType<Value>, data: unknown, what: string): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = issue?.path.length ? ` at ${issue.path.map(String).join('.')}` : '';
  throw new RankwatchError('malformed', `${what} is malformed${place}: ${issue?.message}`);
}
