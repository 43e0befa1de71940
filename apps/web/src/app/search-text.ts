import { limits, parseSince } from '@rankwatch/core';

/** A field of the address, as text. The router reads `?q=4711`, a Slurm job's id, as a number. */
export function textIn(value: unknown): string | undefined {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  return text.slice(0, limits.nameLength) || undefined;
}

/** A duration or a date, as `--since` takes them. */
export function sinceIn(value: unknown): string | undefined {
  const text = textIn(value);
  try {
    if (text !== undefined) parseSince(text);
    return text;
  } catch {
    return undefined;
  }
}
