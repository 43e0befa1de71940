import { limits, parseSince } from '@rankwatch/core';
import { parseSearchWith } from '@tanstack/react-router';

/**
 * The router's own parser reads every field as JSON, which turns the run `6e6782413056` into Infinity and `1.10` into 1.1.
 * This one only takes off the quotes that the router puts around such text. What is left as a number or a boolean prints as it was written.
 */
export const parseSearch = parseSearchWith((text): unknown =>
  text.startsWith('"') ? JSON.parse(text) : text,
);

/** A field of the address, as the text that it was. */
export function textIn(value: unknown, maxLength: number = limits.nameLength): string | undefined {
  const isPlain = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return (isPlain && String(value).slice(0, maxLength)) || undefined;
}

export const countIn = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;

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
