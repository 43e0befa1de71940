/** The start of a period that reaches to the present. */
import * as z from 'zod';
import { truncate } from '../formats/text.ts';
import { parseDuration } from '../formats/units.ts';
import { RankwatchError } from '../model/error.ts';
import { nameSchema, wallTimeSchema } from '../model/scalars.ts';

/** A time in milliseconds since 1970, or a duration such as `7d`, which a hub counts back by its own clock. */
export const sinceSchema = z.union([wallTimeSchema, nameSchema]);
export type Since = z.infer<typeof sinceSchema>;

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** A date that names no zone is in the reader's own. */
export function parseSince(text: string): Since {
  const [, day, time = '00:00', zone = ''] = DATE.exec(text) ?? [];
  try {
    if (day === undefined) parseDuration(text);
    if (day === undefined) return text;
    // `Date` reads the 30th of February as a day in March.
    if (new Date(day).toISOString().startsWith(day))
      return wallTimeSchema.parse(Date.parse(`${day}T${time}${zone}`));
  } catch {
    // The one message below covers both forms.
  }
  throw new RankwatchError(
    'usage',
    `"${truncate(text, 60)}" is neither a duration such as 12h or 7d, nor a date such as 2026-03-01 or 2026-03-01T08:00`,
  );
}

export function startOf(since: Since, now: number): number {
  const parsed = typeof since === 'string' ? parseSince(since) : since;
  return typeof parsed === 'string' ? Math.max(0, now - parseDuration(parsed)) : parsed;
}
